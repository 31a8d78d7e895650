#pragma once

#include "bindings/convert.h"
#include "corpus/raw_corpus.h"

namespace zipfvec {

/// Adds each sentence of an iterable. A matrix of integers is read on all threads.
/// It is not a py::iterable, whose check would start a pass of its own.
void add_sentences(RawCorpus& corpus, const py::object& sentences);

/// Raw texts, or Cells of them, through a Splitter. What may be markup, or is no string, first goes
/// through `without_markup`, which gives a text or its tokens.
void add_texts(RawCorpus& corpus, const py::object& texts, const py::function& without_markup,
               const py::bytes& folding, const py::function& split);

/// Sentences that are numbers of `words`, with kSentenceEnd after each.
void add_ids(RawCorpus& corpus, const Vocabulary& words, const Array<WordId>& ids);

}  // namespace zipfvec
