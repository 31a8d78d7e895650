#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace zipfvec {

/// An open file. Every failure throws std::system_error with the file's name.
class File {
 public:
  /// Moves off the number of a closed standard stream, whose messages would land in the file.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Opens for reading. "-" is standard input.
  static File open(const std::filesystem::path& path);
  /// Reads what another's descriptor has open.
  static File duplicate(int descriptor, const std::string& name);
  /// A file without a name, which vanishes however the process ends.
  static File scratch(const std::filesystem::path& folder);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] std::uint64_t size() const;
  /// In nanoseconds.
  [[nodiscard]] std::int64_t modification_time() const;
  /// Throws if the file was written to since `open`, unless it `may_grow` and has.
  void require_unchanged(bool may_grow = false) const;

  /// Fills `buffer` unless the file ends first. Calls `poll` whenever a signal interrupts it.
  std::size_t read(
      std::span<char> buffer, const std::function<void()>& poll = [] {});
  /// Reads exactly `size` bytes. Like `write_at`, it is safe on many threads.
  void read_at(std::uint64_t offset, void* destination, std::size_t size) const;
  void write_at(std::uint64_t offset, const void* source, std::size_t size) const;
  void write(std::string_view bytes);
  void sync();
  void close();

 private:
  struct Stamp {
    std::int64_t size, seconds, nanoseconds;
    bool operator==(const Stamp&) const = default;
  };
  static File for_reading(int descriptor, const std::string& name);
  [[nodiscard]] Stamp stamp() const;

  int descriptor_;
  std::string name_;
  std::optional<Stamp> opened_as_;
};

/// With the home folder in place of a leading `~/`.
std::filesystem::path with_home(const std::filesystem::path& path);

std::string read_whole(const std::filesystem::path& path);

/// Fills some of a buffer with a reader's next bytes, and gives their number: 0 at the end.
using Tap = std::function<std::size_t(std::span<char>)>;
/// Where a writer's bytes go.
using Sink = std::function<void(std::string_view)>;

}  // namespace zipfvec
