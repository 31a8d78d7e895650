#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include "base/os/file.h"
#include "base/os/pages.h"

namespace zipfvec {

/// Bytes in a BlobStore: in memory, or else at an offset in its file.
struct Blob {
  char* memory = nullptr;
  std::uint64_t offset = 0;
  std::size_t size = 0;

  [[nodiscard]] Blob slice(std::size_t first, std::size_t count) const {
    return {memory != nullptr ? memory + first : nullptr, offset + first, count};
  }
};

/// Keeps blobs in memory up to a budget, and the rest in a scratch file. Safe on many threads.
class BlobStore {
 public:
  BlobStore(std::uint64_t budget, std::filesystem::path scratch_folder)
      : budget_(budget), scratch_folder_(std::move(scratch_folder)) {}
  /// A read-only store over the bytes of an existing file.
  explicit BlobStore(File file) : file_(std::move(file)) {}

  Blob put(const void* source, std::size_t size);
  void read(const Blob& blob, void* destination) const;
  void overwrite(const Blob& blob, const void* source) const;

  [[nodiscard]] std::uint64_t spilled_bytes() const { return spilled_; }

 private:
  Blob reserve(std::size_t size);

  std::uint64_t budget_ = 0;
  std::filesystem::path scratch_folder_;
  std::mutex mutex_;
  std::vector<Pages> arenas_;
  Blob free_;
  std::optional<File> file_;
  std::uint64_t spilled_ = 0;
};

}  // namespace zipfvec
