#pragma once

#include "base/matrix.h"
#include "examples/subwords.h"
#include "model/settings.h"

namespace zipfvec {

/// An unseen word is the mean of its n-grams. With `add_context` or `word_weight`, much of a known
/// word's vector is in its own rows instead, so the two would lie apart. This moves what it can
/// into the n-grams, and takes as much out of the own rows: no known word's vector changes, for
/// users or for training. Under other settings it does nothing.
void fit_unseen_words(const Settings& settings, const Subwords& subwords, MatrixView inputs,
                      MatrixView outputs, MatrixView ngrams);

}  // namespace zipfvec
