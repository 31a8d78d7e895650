#include "base/os/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <random>

#include "base/error.h"

namespace zipfvec {
namespace {

namespace fs = std::filesystem;

constexpr int kWrite = O_WRONLY | O_CLOEXEC;
constexpr const char* kOpenFiles = "/proc/self/fd/";

// A file without a name leaves nothing behind after `kill -9`. Not every file system has them.
int open_unnamed([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (access(kOpenFiles, X_OK) == 0) return open(folder.c_str(), kWrite | O_TMPFILE, 0666);
#endif
  return -1;
}

/// The open descriptor that a name stands for, or -1. Opening it anew would lose its position.
int descriptor_named(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  int number = -1;
  const std::string digits = path.filename();
  if (path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd")
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// Some file systems cannot sync a folder, and that is no reason to fail.
void sync_folder(const fs::path& folder) {
  const File opened(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder);
  fsync(opened.descriptor());
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& name) {
  const fs::path path = with_home(name);
  int descriptor = -1;
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  const int given = descriptor_named(path);
  if (given < 0 && (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT || path.empty())) {
    throw_system_error("cannot write", path.native());
  }
  if (given >= 0) {
    descriptor = fcntl(given, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor = open(path.c_str(), kWrite | O_APPEND);
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path));
    temporary_ = target_.parent_path() / concat(".zipfvec-", std::random_device{}(), ".part");
    descriptor = open_unnamed(target_.parent_path());
    route_ = descriptor >= 0 ? Route::unnamed : Route::named;
    if (descriptor < 0) descriptor = open(temporary_.c_str(), kWrite | O_CREAT | O_EXCL, 0666);
    if (descriptor >= 0 && exists) fchmod(descriptor, earlier.st_mode & 0777);
  }
  if (descriptor < 0) throw_system_error("cannot write", path.native());
  file_ = File(descriptor, path.string());
}

void AtomicFile::discard() {
  if (route_ == Route::named) unlink(temporary_.c_str());
  route_ = Route::direct;
  const File closed = std::move(file_);
}

void AtomicFile::commit() { commit_together(std::array{this}); }

void AtomicFile::commit_together(std::span<AtomicFile* const> files) {
  for (AtomicFile* const file : files) file->finish_writing();
  for (AtomicFile* const file : files) file->take_place();
  for (const AtomicFile* const file : files) {
    if (!file->target_.empty()) sync_folder(file->target_.parent_path());
  }
}

void AtomicFile::finish_writing() {
  if (route_ != Route::direct) file_.sync();
  if (route_ == Route::unnamed) {
    const std::string open_file = concat(kOpenFiles, file_.descriptor());
    if (linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw_system_error("cannot write", file_.name());
    }
    route_ = Route::named;
  }
  file_.close();
}

void AtomicFile::take_place() {
  if (route_ == Route::direct) return;
  const bool is_renamed = std::rename(temporary_.c_str(), target_.c_str()) == 0;
  // A file that is mounted on its own, or is another user's in a shared folder, cannot be replaced.
  if (!is_renamed && errno != EBUSY && errno != EXDEV && errno != EPERM)
    throw_system_error("cannot write", file_.name());
  route_ = Route::direct;
  if (!is_renamed) copy_over_target();
}

void AtomicFile::copy_over_target() {
  const std::string name =
      concat(file_.name(), " (the whole result is in ", temporary_.native(), ")");
  File source = File::open(temporary_);
  const int descriptor = open(target_.c_str(), kWrite | O_TRUNC);
  if (descriptor < 0) throw_system_error("cannot write", name);
  File target(descriptor, name);
  std::string piece(std::size_t{1} << 20, '\0');
  while (const std::size_t got = source.read(piece)) target.write({piece.data(), got});
  target.sync();
  unlink(temporary_.c_str());
}

}  // namespace zipfvec
