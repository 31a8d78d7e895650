#pragma once

#include "classify/predictor.h"
#include "fasttext/model.h"

namespace zipfvec::fasttext {

/// Makes finders that give the mean of a text's `rows`. Both arguments must outlive them.
std::function<std::unique_ptr<classify::RowFinder>()> mean_finders(const Model& model,
                                                                   const StoredMatrix& rows);

}  // namespace zipfvec::fasttext
