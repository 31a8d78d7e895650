#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace zipfvec {

/// The limits of a process's control group and its ancestors, version 1 or 2.
struct Quota {
  std::optional<double> cores;
  std::optional<double> bytes;
};
Quota read_quota(const std::filesystem::path& membership = "/proc/self/cgroup",
                 const std::filesystem::path& mount = "/sys/fs/cgroup");

/// The cores this process may use, given its affinity and its container's quota.
int usable_cores();

/// Physical memory, or the container's limit if that is lower.
std::uint64_t usable_memory();

/// Throws MemoryError, with both sizes, if `what` cannot fit.
void require_memory(double bytes, std::string_view what);

}  // namespace zipfvec
