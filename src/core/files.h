// Users' files. Each throws `bad_file`, and leaves it to the caller to say which file it was.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace gltensor {

/// Refuses anything but a regular file, since a pipe or a device may never end.
std::uint64_t size_of_file(const std::filesystem::path& path);
std::string read_part(const std::filesystem::path& path, std::uint64_t offset, std::size_t length);
/// Throws `limit_exceeded` for a file of more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes);

/// A file's bytes with no copy made. It throws as `read_file` does. Hold it only while loading: the system ends a
/// process that reads a part which another has cut off the file meanwhile.
class MappedFile {
 public:
  MappedFile(const std::filesystem::path& path, std::uint64_t most_bytes);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

/// A random one, which ends in ".tmp".
std::filesystem::path unused_name_in(const std::filesystem::path& folder);
/// Writes beside the file and then renames, so that a failure keeps the old one, and no other process sees half of it.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

void refuse_lfs_pointer(std::string_view bytes);
/// For a file that is not what it should be: throws if its first bytes show what it is instead.
void refuse_known_formats(std::string_view bytes, std::string_view expected);

}  // namespace gltensor
