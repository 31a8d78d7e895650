#include "base/os/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) {
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT || path.empty()) {
    throw_system_error("cannot write", path.native());
  }
  const bool is_descriptor = path == "/dev/stdout" || path.parent_path() == "/dev/fd";
  if (is_descriptor || (exists && !S_ISREG(earlier.st_mode))) {
    descriptor_ = open(path.c_str(), kWrite | O_APPEND);
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path));
    temporary_ = target_.parent_path() / concat(".zipfvec-", std::random_device{}(), ".part");
    descriptor_ = open_unnamed(target_.parent_path());
    route_ = descriptor_ >= 0 ? Route::unnamed : Route::named;
    if (descriptor_ < 0) descriptor_ = open(temporary_.c_str(), kWrite | O_CREAT | O_EXCL, 0666);
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, earlier.st_mode & 0777);
  }
  if (descriptor_ < 0) throw_system_error("cannot write", path.native());
  file_ = File(descriptor_, path.string());
}

void AtomicFile::discard() {
  if (route_ == Route::named) unlink(temporary_.c_str());
  route_ = Route::direct;
  const File closed = std::move(file_);
}

void AtomicFile::commit() {
  if (route_ == Route::direct) return file_.close();
  // Only an earlier file can be lost to a power cut, so only then wait for the disk.
  if (fs::exists(target_)) file_.sync();
  if (route_ == Route::unnamed) {
    const std::string open_file = concat(kOpenFiles, descriptor_);
    if (linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw_system_error("cannot write", file_.name());
    }
    route_ = Route::named;
  }
  file_.close();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw_system_error("cannot write", file_.name());
  }
  route_ = Route::direct;
}

}  // namespace zipfvec
