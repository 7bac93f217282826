#include "core/files.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <random>

#include "core/format.h"

namespace gltensor {
namespace {

// Not a stream, which would bring the locales into every program.
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const std::filesystem::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), [](std::FILE* file) { return std::fclose(file); }};
}

std::string read_from(const File& file, std::uint64_t offset, std::size_t length) {
  std::string bytes(length, '\0');
  if (!file || fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0 ||
      std::fread(bytes.data(), 1, length, file.get()) != length) {
    fail(ErrorCode::bad_file, "it cannot be read: {}", std::generic_category().message(errno));
  }
  return bytes;
}

void write_in_place(const std::filesystem::path& path, std::initializer_list<std::string_view> parts) {
  File file = open_file(path, "wb");
  const auto is_written = [&](std::string_view part) {
    return part.empty() || std::fwrite(part.data(), 1, part.size(), file.get()) == part.size();
  };
  if (!file || !std::all_of(parts.begin(), parts.end(), is_written) || std::fclose(file.release()) != 0)
    fail(ErrorCode::bad_file, "it cannot be written: {}", std::generic_category().message(errno));
}

}  // namespace

std::uint64_t size_of_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (!error && !is_regular_file(status)) {
    fail(ErrorCode::bad_file, "it is {}", is_directory(status) ? "a folder, not a file" : "not a regular file");
  }
  const std::uint64_t size = error ? 0 : std::filesystem::file_size(path, error);
  if (error) fail(ErrorCode::bad_file, "it cannot be opened: {}", error.message());
  return size;
}

std::string read_part(const std::filesystem::path& path, std::uint64_t offset, std::size_t length) {
  return read_from(open_file(path, "rb"), offset, length);
}

std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  std::uint64_t size = size_of_file(path);
  const File file = open_file(path, "rb");
  // Another file may have taken the name meanwhile.
  if (file && fseeko(file.get(), 0, SEEK_END) == 0) size = ftello(file.get());
  if (size > most_bytes) fail(ErrorCode::limit_exceeded, "it has {} bytes; the limit is {}", size, most_bytes);
  return read_from(file, 0, size);
}

std::filesystem::path unused_name_in(const std::filesystem::path& folder) {
  std::random_device random;
  return folder / text("{:08x}{:08x}.tmp", random(), random());
}

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  // A pipe or a device cannot be replaced.
  if (exists(old) && !is_regular_file(old)) return write_in_place(path, parts);
  const fs::path target = exists(old) ? fs::canonical(path, error) : path;
  const fs::path draft = unused_name_in(target.parent_path());
  try {
    write_in_place(draft, parts);
    if (exists(old)) fs::permissions(draft, old.permissions(), error);
    fs::rename(draft, target, error);
    if (error) fail(ErrorCode::bad_file, "it cannot be written: {}", error.message());
  } catch (const Error&) {
    fs::remove(draft, error);
    throw;
  }
}

void refuse_lfs_pointer(std::string_view bytes) {
  if (!bytes.starts_with("version https://git-lfs")) return;
  fail(ErrorCode::bad_file, "it is a Git LFS pointer; run \"git lfs pull\" to fetch the file itself");
}

void refuse_known_formats(std::string_view bytes, std::string_view expected) {
  struct Signature {
    std::size_t offset;
    std::string_view mark;
    std::string_view format;
  };
  constexpr std::array<Signature, 18> kSignatures{{
      {0, "PK\3\4", "a zip archive, as PyTorch, Keras and .npz files are"},
      {0, "\x80\2", "a Python pickle"},
      {0, "\x80\4", "a Python pickle"},
      {0, "\x1f\x8b", "compressed with gzip"},
      {0, "\x89HDF", "an HDF5 file"},
      {0, "GGUF", "a GGUF model"},
      {4, "TFL3", "a TensorFlow Lite model"},
      {4, "GLTP", "a saved plan"},
      {4, "ORTM", "a model in ONNX Runtime's own format"},
      {8, "{\"", "a safetensors file"},
      {0, "\x93NUMPY", "a NumPy array"},
      {0, "\x89PNG", "a PNG image"},
      {0, "\xff\xd8\xff", "a JPEG image"},
      {8, "WEBP", "a WebP image"},
      {4, "ftyp", "a HEIF or AVIF image, or a video"},
      {0, "<!DOCTYPE", "a web page"},
      {0, "<html", "a web page"},
      {0, "{", "JSON"},
  }};
  refuse_lfs_pointer(bytes);
  if (bytes.empty()) fail(ErrorCode::bad_file, "it is empty");
  for (const Signature& known : kSignatures) {
    if (known.format != expected && bytes.size() > known.offset && bytes.substr(known.offset).starts_with(known.mark)) {
      fail(ErrorCode::bad_file, "it is not {}, but {}", expected, known.format);
    }
  }
}

}  // namespace gltensor
