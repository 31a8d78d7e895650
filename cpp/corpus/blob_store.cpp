#include "corpus/blob_store.h"

#include <algorithm>
#include <cstring>

namespace zipfvec {

Blob BlobStore::put(const void* source, std::size_t size) {
  const Blob blob = reserve(size);
  overwrite(blob, source);
  return blob;
}

Blob BlobStore::reserve(std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (size > budget_) {
    if (!file_) file_ = File::scratch(scratch_folder_);
    spilled_ += size;
    return {nullptr, spilled_ - size, size};
  }
  budget_ -= size;
  if (size > free_.size) {
    // Arenas grow, so that a small corpus needs little address space and no huge pages.
    const std::uint64_t grown = std::uint64_t{1}
                                << std::min<std::size_t>(20 + 2 * arenas_.size(), 28);
    const std::size_t arena = std::max<std::size_t>(size, std::min(grown, budget_ + size));
    free_ = {arenas_.emplace_back(arena).as<char>(), 0, arena};
  }
  const Blob blob = free_.slice(0, size);
  free_ = free_.slice(size, free_.size - size);
  return blob;
}

void BlobStore::read(const Blob& blob, void* destination) const {
  if (blob.size == 0) return;
  if (blob.memory != nullptr) {
    std::memcpy(destination, blob.memory, blob.size);
  } else if (file_) {
    file_->read_at(blob.offset, destination, blob.size);
    file_->require_unchanged();
  }
}

void BlobStore::overwrite(const Blob& blob, const void* source) const {
  if (blob.size == 0) return;
  if (blob.memory != nullptr) {
    std::memcpy(blob.memory, source, blob.size);
  } else if (file_) {
    file_->write_at(blob.offset, source, blob.size);
  }
}

}  // namespace zipfvec
