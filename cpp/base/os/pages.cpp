#include "base/os/pages.h"

#include <sys/mman.h>

#include <cstring>

#include "base/error.h"
#include "base/limits.h"

namespace zipfvec {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

void Pages::free_before(std::size_t bytes) const {
  if (bytes >= kHugePage) madvise(start_, bytes / kHugePage * kHugePage, MADV_DONTNEED);
}

Pages::Pages(std::size_t bytes) {
  if (bytes < kHugePage) {
    // Unmapping interrupts every other thread, which is too dear for small tables.
    constexpr std::align_val_t kAlignment{kCacheLine};
    start_ = std::memset(::operator new(bytes, kAlignment), 0, bytes);
    mapping_ = {start_, [](void* address) { ::operator delete(address, kAlignment); }};
    return;
  }
  const std::size_t length = bytes + kHugePage;
  start_ = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start_ == MAP_FAILED) throw MemoryError("cannot allocate ", bytes / 1'000'000, " MB");
  mapping_ = {start_, [length](void* address) { munmap(address, length); }};
  std::size_t space = length;
  std::align(kHugePage, bytes, start_, space);
#ifdef MADV_HUGEPAGE
  madvise(start_, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace zipfvec
