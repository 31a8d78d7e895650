#pragma once

#include "classify/method.h"

namespace zipfvec::classify {

/// The share of the rate at which the labels' vectors learn.
inline constexpr float kVectorsRate = 0.002F;

std::unique_ptr<Learner> hinge_learner(const Classifier& method, const Model& model);

}  // namespace zipfvec::classify
