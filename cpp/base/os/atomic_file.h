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
  /// No file appears until all are safely on disk.
  static void commit_together(std::span<AtomicFile* const> files);
  /// Drops whatever has not been committed.
  void discard();

 private:
  enum class Route { direct, unnamed, named };

  void finish_writing();
  void take_place();
  void copy_over_target();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Route route_ = Route::direct;
  File file_{-1, ""};
};

}  // namespace zipfvec
