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

/// Writes beside the file and then renames, so that a failure keeps the old one, and no other process sees half of it.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

void refuse_lfs_pointer(std::string_view bytes);
/// For a file that is not what it should be: throws if its first bytes show what it is instead.
void refuse_known_formats(std::string_view bytes, std::string_view expected);

}  // namespace gltensor
