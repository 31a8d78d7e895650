#pragma once

#include <cstdint>
#include <numeric>

namespace zipfvec {

__extension__ using Uint128 = unsigned __int128;

/// The two halves of a 128-bit product, folded together.
inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const Uint128 product = static_cast<Uint128>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// About this share of `count`. Steps of that size, modulo `count`, meet each place once.
inline std::uint64_t covering_stride(std::uint64_t count, double share) {
  auto stride = static_cast<std::uint64_t>(static_cast<double>(count) * share);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

/// A counter passed through one wide multiplication: a few cycles a draw.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  /// An unrelated generator for each `stream`, so that work can be done in any order.
  [[nodiscard]] Random fork(std::uint64_t stream) const {
    return Random(state_ ^ Random(stream).next());
  }

  std::uint64_t next() {
    state_ += 0xa0761d6478bd642fULL;
    return mix(state_, state_ ^ 0xe7037ed1a0b428dbULL);
  }

  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<Uint128>(next()) * bound) >> 64);
  }

  /// Uniform in [-1, 1).
  float symmetric() {
    return static_cast<float>(static_cast<std::int32_t>(next() >> 40) - (1 << 23)) * 0x1p-23F;
  }

 private:
  std::uint64_t state_;
};

}  // namespace zipfvec
