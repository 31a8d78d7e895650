#pragma once

#include "bindings/convert.h"
#include "corpus/raw_corpus.h"

namespace zipfvec {

/// Adds each sentence of an iterable. A matrix of integers is read on all threads.
/// It is not a py::iterable, whose check would start a pass of its own.
void add_sentences(RawCorpus& corpus, const py::object& sentences);

}  // namespace zipfvec
