#pragma once

#include <cstddef>
#include <cstdint>

namespace zipfvec {

using WordId = std::uint32_t;

inline constexpr std::size_t kMaxTokenBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxVocabulary = 2'000'000'000;
inline constexpr int kMaxDimension = 65'536;
inline constexpr int kMaxWindow = 1'000'000;
inline constexpr int kMaxNegatives = 10'000;
inline constexpr int kMaxNgram = 255;
inline constexpr int kMaxThreads = 4'096;

inline constexpr std::size_t kCacheLine = 64;

}  // namespace zipfvec
