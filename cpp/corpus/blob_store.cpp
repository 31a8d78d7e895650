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
    // A small first arena keeps a small corpus off huge pages.
    const std::size_t arena = std::max(size, std::size_t{arenas_.empty() ? 1U : 256U} << 20);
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
