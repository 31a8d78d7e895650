#include "base/os/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <thread>

#include "base/error.h"

namespace zipfvec {
namespace {

namespace fs = std::filesystem;

// "max", -1 and a missing file all mean no limit.
std::optional<double> read_limit(const fs::path& file, int field = 0) {
  std::ifstream in(file);
  double value = 0;
  for (int i = 0; i <= field; ++i) in >> value;
  return in && value > 0 ? std::optional(value) : std::nullopt;
}

void tighten(std::optional<double>& limit, std::optional<double> value) {
  if (value && (!limit || *value < *limit)) limit = value;
}

std::optional<double> ratio(std::optional<double> quota, std::optional<double> period) {
  return quota && period ? std::optional(*quota / *period) : std::nullopt;
}

void read_group(const fs::path& group, Quota& quota) {
  tighten(quota.cores, ratio(read_limit(group / "cpu.max"), read_limit(group / "cpu.max", 1)));
  tighten(quota.cores,
          ratio(read_limit(group / "cpu.cfs_quota_us"), read_limit(group / "cpu.cfs_period_us")));
  tighten(quota.bytes, read_limit(group / "memory.max"));
  tighten(quota.bytes, read_limit(group / "memory.limit_in_bytes"));
}

int affinity_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

Quota read_quota(const fs::path& membership, const fs::path& mount) {
  Quota quota;
  std::ifstream lines(membership);
  std::string hierarchy, controllers, path;
  while (std::getline(lines, hierarchy, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    fs::path group = mount / controllers;
    read_group(group, quota);
    for (const auto& part : fs::path(path).relative_path()) read_group(group /= part, quota);
  }
  return quota;
}

int usable_cores() {
  static const auto quota = read_quota().cores;
  const int cores = affinity_cores();
  return quota ? std::min(cores, static_cast<int>(std::ceil(*quota))) : cores;
}

std::uint64_t usable_memory() {
  static const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  static const double usable = std::min(physical, read_quota().bytes.value_or(physical));
  return static_cast<std::uint64_t>(usable);
}

void require_memory(double bytes, std::string_view what) {
  const auto usable = static_cast<double>(usable_memory());
  if (bytes > usable) {
    throw MemoryError("not enough memory for ", what, ": ", std::fixed, std::setprecision(1),
                      bytes / 1e9, " GB needed, and this machine has ", usable / 1e9, " GB");
  }
}

}  // namespace zipfvec
