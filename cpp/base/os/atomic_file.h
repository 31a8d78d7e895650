#pragma once

#include <filesystem>

#include "base/os/file.h"

namespace zipfvec {

/// An output that appears at its path only when `commit` succeeds; until then any earlier file
/// stays whole. Devices and pipes are written directly.
class AtomicFile {
 public:
  /// Fails at once if the path cannot be written.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() { discard(); }

  void write(std::string_view bytes) { file_.write(bytes); }
  Sink sink() {
    return [this](std::string_view bytes) { write(bytes); };
  }
  void commit();
  /// Drops whatever has not been committed.
  void discard();

 private:
  enum class Route { direct, unnamed, named };

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Route route_ = Route::direct;
  int descriptor_ = -1;
  File file_{-1, ""};
};

}  // namespace zipfvec
