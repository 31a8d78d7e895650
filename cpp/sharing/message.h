#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "kernels/kernels.h"

// A message is a series of packets, one for each parcel. A packet has a bit for each of the
// parcel's rows, and for each that is set, a float and then a byte for each number of the row.

namespace zipfvec {

/// What messages are measured in.
using Cell = std::uint32_t;

/// The cells of a packet that has `rows` rows of `stride` numbers.
constexpr std::size_t packet_size(std::size_t rows, std::size_t stride) {
  return 2 + rows * (1 + stride / sizeof(Cell));
}

/// Takes a packet's rows in their order.
class PacketReader {
 public:
  PacketReader(const Kernels& kernels, const Cell* packet, std::size_t stride)
      : kernels_(kernels), next_(packet + packet_size(0, stride)), stride_(stride) {
    std::memcpy(&present_, packet, sizeof present_);
  }

  [[nodiscard]] std::size_t size() const { return packet_size(std::popcount(present_), stride_); }
  [[nodiscard]] bool has(std::size_t place) const { return (present_ >> place & 1) != 0; }

  /// Adds `weight` times the next row to `row`, and stays there.
  void add_to(float* row, float weight = 1) const {
    kernels_.widen(reinterpret_cast<const std::int8_t*>(next_ + 1),
                   weight * std::bit_cast<float>(*next_), stride_, row);
  }
  void advance() { next_ += 1 + stride_ / sizeof(Cell); }

 private:
  const Kernels& kernels_;
  const Cell* next_;
  std::size_t stride_;
  std::uint64_t present_ = 0;
};

class PacketWriter {
 public:
  /// `packet` has room for all of the parcel's rows.
  PacketWriter(const Kernels& kernels, Cell* packet, std::size_t stride)
      : kernels_(kernels), packet_(packet), stride_(stride) {}

  /// Adds row - base, unless that is within `tolerance` of the base's length.
  void add(std::size_t place, const float* row, const float* base, float tolerance) {
    Cell* const next = packet_ + size();
    const float unit =
        kernels_.narrow({row, base, stride_, tolerance, reinterpret_cast<std::int8_t*>(next + 1)});
    *next = std::bit_cast<Cell>(unit);
    if (unit != 0) present_ |= std::uint64_t{1} << place;
  }

  /// Adds `row`, and leaves in it only what rounding left out.
  void move(std::size_t place, float* row, const float* zeros) {
    const Cell* const next = packet_ + size();
    add(place, row, zeros, 0);
    kernels_.widen(reinterpret_cast<const std::int8_t*>(next + 1), -std::bit_cast<float>(*next),
                   stride_, row);
  }

  std::span<const Cell> finish() {
    std::memcpy(packet_, &present_, sizeof present_);
    return {packet_, size()};
  }

 private:
  [[nodiscard]] std::size_t size() const { return packet_size(std::popcount(present_), stride_); }

  const Kernels& kernels_;
  Cell* packet_;
  std::size_t stride_;
  std::uint64_t present_ = 0;
};

}  // namespace zipfvec
