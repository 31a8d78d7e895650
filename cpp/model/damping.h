#pragma once

#include <cstddef>

// The measured constants that keep shared rows stable. Each group says what it guards against, and
// which run would show it to be wrong. "The short set" is `bench/quality.py --short`.

namespace zipfvec::damping {

// Threads keep private copies of the busiest rows, which would bounce between the cores' caches.
// Too few lose speed at 2 threads (bench/speedup.py). Too many are stale at 64 (the short set).
inline constexpr std::size_t kHotWords = 96, kHotNodes = 8 * kHotWords, kHotNgrams = 192;
/// Only the steepest direction across the partners' mean nears the curvature that is measured.
/// A larger share under-trains those rows, and a smaller one lets them overshoot.
inline constexpr float kUsualShareOfBound = 0.4F;
/// The same for ranks that wait for each other. See FastText on `german` in the short set.
inline constexpr float kRoundShareOfBound = 0.1F;

// The text that workers hold at once is text that each of them has not seen. Too much of it makes
// every worker correct the same error, and the rows swing. See FastText in the short set.
inline constexpr std::size_t kPiecesForWorker = 128, kFewestPiecesForWorker = 32;
/// The words that one worker composes from their n-grams at once. Fewer cost speed and quality.
inline constexpr double kMostComposed = 600, kFewestComposed = 150;
/// Those of all workers together, and the range of rate times window that this number suits.
/// Beyond that range the number changes inversely.
inline constexpr double kComposedInAll = 2400, kGentlePull = 0.3, kStrongPull = 0.8;

// Words that share an n-gram add their changes to it, which could overshoot. See FastText on
// `german` and `retail` in the short set, and tests/python/test_stability.py.
/// Those changes mostly cancel. This share adds up: of neighbouring words, and of any words.
inline constexpr float kAlikeInChunk = 0.3F, kAlikeInText = 0.03F;
/// Nothing cancels in an n-gram that most keys have, such as the prefix of product codes.
inline constexpr float kCrowding = 100;

// Ranks get each other's changes a round late. See the ranks in the short set, and bench/ranks.py.
/// The most of a late correction that is left out, along the partners' mean and across it. Some
/// must always arrive, or the ranks would drift apart where the curvature is overrated.
inline constexpr float kMostWornAlong = 0.3F, kMostWornAcross = 0.1F;
/// A round's start tells little of its curvature. This is trained English text's, but lower for
/// the input rows, which would be under-trained.
inline constexpr float kRoundAlong = 3, kRoundAcrossInputs = 0.03F, kRoundAcrossOutputs = 0.2F;

// A classifier's rows. See `bench/classifier.py sharing`.
/// A feature's weight in a text is small, but the text's other features push its scores the same
/// way. This is the curvature that they give a row together.
inline constexpr float kTextCurvature = 0.1F;
/// A column of the word vectors is in every text, and is as busy as a feature of this share.
inline constexpr float kMeaningShare = 0.1F;
/// Most texts change few numbers, so with few threads the copies cost more than they save.
inline constexpr std::size_t kHotFeatures = 256;
inline constexpr int kThreadsWithoutHotFeatures = 4;

// The outputs of fastText's classifier. See `bench/fasttext_models.py settings`.
/// More under-trains them in a short run on many threads.
inline constexpr float kLabelCurvature = 0.03F;
inline constexpr std::size_t kHotLabelNodes = 256;

}  // namespace zipfvec::damping
