#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace zipfvec {

/// An open file. Every failure throws std::system_error with the file's name.
class File {
 public:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Opens for reading. "-" is standard input.
  static File open(const std::filesystem::path& path);
  /// A file without a name, which vanishes however the process ends.
  static File scratch(const std::filesystem::path& folder);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] std::uint64_t size() const;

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
  int descriptor_;
  std::string name_;
};

std::string read_whole(const std::filesystem::path& path);

/// Where a writer's bytes go.
using Sink = std::function<void(std::string_view)>;

}  // namespace zipfvec
