#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <memory>

#include "core/files.h"
#include "core/format.h"

namespace gltensor {

MappedFile::MappedFile(const std::filesystem::path& path, std::uint64_t most_bytes) {
  size_of_file(path);
  const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  const auto refuse = [] {
    fail(ErrorCode::bad_file, "it cannot be read: {}", std::generic_category().message(errno));
  };
  const std::int64_t size = file ? lseek(fileno(file.get()), 0, SEEK_END) : -1;
  if (size < 0) refuse();
  if (static_cast<std::uint64_t>(size) > most_bytes)
    fail(ErrorCode::limit_exceeded, "it has {} bytes; the limit is {}", size, most_bytes);
  if (size == 0) return;
  size_ = size;
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start_ == MAP_FAILED) refuse();
}

MappedFile::~MappedFile() {
  if (start_) munmap(start_, size_);
}

}  // namespace gltensor
