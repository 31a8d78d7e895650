#include "base/os/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace zipfvec {
namespace {

struct stat status_of(int descriptor, const std::string& name) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_system_error("cannot read", name);
  return status;
}

/// Repeats a system call until it has moved `size` bytes or met the end of the file.
template <class Call>
std::size_t transfer(std::size_t size, const char* action, const std::string& name, Call call) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t moved = call(done);
    if (moved == 0) break;
    if (moved > 0) {
      done += static_cast<std::size_t>(moved);
    } else if (errno != EINTR) {
      throw_system_error(action, name);
    }
  }
  return done;
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return;
  descriptor_ = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::close(descriptor);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      opened_as_(other.opened_as_) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  std::swap(opened_as_, other.opened_as_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::filesystem::path& path) {
  if (path == "-") return duplicate(STDIN_FILENO, "standard input");
  return for_reading(::open(with_home(path).c_str(), O_RDONLY | O_CLOEXEC), path.native());
}

File File::duplicate(int descriptor, const std::string& name) {
  return for_reading(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), name);
}

File File::for_reading(int descriptor, const std::string& name) {
  if (descriptor < 0) throw_system_error("cannot read", name);
  File file(descriptor, name);
  if (file.is_regular()) file.opened_as_ = file.stamp();
  return file;
}

File::Stamp File::stamp() const {
  const struct stat status = status_of(descriptor_, name_);
#ifdef __APPLE__
  return {status.st_size, status.st_mtimespec.tv_sec, status.st_mtimespec.tv_nsec};
#else
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
#endif
}

std::int64_t File::modification_time() const {
  const Stamp now = stamp();
  return now.seconds % 9'000'000'000 * 1'000'000'000 + now.nanoseconds;
}

void File::require_unchanged(bool may_grow) const {
  if (!opened_as_) return;
  const Stamp now = stamp();
  if (now != *opened_as_ && !(may_grow && now.size > opened_as_->size))
    throw Error(name_, " changed while it was being read");
}

File File::scratch(const std::filesystem::path& folder) {
  const std::string name = "a scratch file in " + folder.string();
  std::string pattern = with_home(folder) / "zipfvec-XXXXXX";
  const int descriptor = mkstemp(pattern.data());
  if (descriptor < 0) throw_system_error("cannot write", name);
  unlink(pattern.c_str());
  return {descriptor, name};
}

bool File::is_regular() const { return S_ISREG(status_of(descriptor_, name_).st_mode); }

std::uint64_t File::size() const {
  return static_cast<std::uint64_t>(status_of(descriptor_, name_).st_size);
}

std::size_t File::read(std::span<char> buffer, const std::function<void()>& poll) {
  return transfer(buffer.size(), "cannot read", name_, [&](std::size_t done) {
    poll();
    return ::read(descriptor_, buffer.data() + done, buffer.size() - done);
  });
}

void File::read_at(std::uint64_t offset, void* destination, std::size_t size) const {
  const std::size_t got = transfer(size, "cannot read", name_, [&](std::size_t done) {
    return pread(descriptor_, static_cast<char*>(destination) + done, size - done,
                 static_cast<off_t>(offset + done));
  });
  if (got < size) throw Error(name_, " became shorter while it was being read");
}

void File::write_at(std::uint64_t offset, const void* source, std::size_t size) const {
  transfer(size, "cannot write", name_, [&](std::size_t done) {
    return pwrite(descriptor_, static_cast<const char*>(source) + done, size - done,
                  static_cast<off_t>(offset + done));
  });
}

void File::write(std::string_view bytes) {
  transfer(bytes.size(), "cannot write", name_, [&](std::size_t done) {
    return ::write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
}

void File::sync() {
  if (fsync(descriptor_) != 0) throw_system_error("cannot write", name_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_system_error("cannot write", name_);
}

std::filesystem::path with_home(const std::filesystem::path& path) {
  const char* const home = std::getenv("HOME");
  if (home == nullptr || !path.native().starts_with("~/")) return path;
  return home + path.native().substr(1);
}

std::string read_whole(const std::filesystem::path& path) {
  File file = File::open(path);
  std::string text;
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t got = file.read(piece)) text.append(piece, 0, got);
  file.require_unchanged();
  return text;
}

}  // namespace zipfvec
