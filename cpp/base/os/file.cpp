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

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::filesystem::path& path) {
  const int descriptor =
      path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_system_error("cannot read", path.native());
  return {descriptor, path == "-" ? "standard input" : path.string()};
}

File File::scratch(const std::filesystem::path& folder) {
  const std::string name = "a scratch file in " + folder.string();
  std::string pattern = folder / "zipfvec-XXXXXX";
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

std::string read_whole(const std::filesystem::path& path) {
  File file = File::open(path);
  std::string text;
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t got = file.read(piece)) text.append(piece, 0, got);
  return text;
}

}  // namespace zipfvec
