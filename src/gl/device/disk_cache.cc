#include "gl/device/disk_cache.h"

#include <utility>

#include "core/files.h"

namespace gltensor::gl {
namespace {

constexpr int kCacheVersion = 1;
constexpr std::uint64_t kLargestEntry = 64 << 20;
constexpr std::size_t kDigestLength = 16;

/// FNV-1a.
std::string digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text("{:016x}", hash);
}

}  // namespace

DiskCache::DiskCache(std::filesystem::path folder, const Capabilities& capabilities, const Logger& log)
    : folder_(std::move(folder)),
      driver_(text("{}\n{}\n{}\n{}", capabilities.vendor, capabilities.renderer, capabilities.version,
                   capabilities.profile == Profile::minimal ? "minimal" : "native")),
      log_(log) {}

std::string DiskCache::header_of(std::string_view kind, std::string_view key) const {
  return text("gltensor {} {}\n{}\n{}\n{}\n", kind, kCacheVersion, driver_, key.size(), key);
}

std::filesystem::path DiskCache::file_of(std::string_view kind, std::string_view header) const {
  return folder_ / text("{}-{}", kind, digest_of(header));
}

std::optional<std::string> DiskCache::load(std::string_view kind, std::string_view key) const {
  if (!enabled()) return std::nullopt;
  const std::string header = header_of(kind, key);
  const std::filesystem::path file = file_of(kind, header);
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  try {
    const std::string bytes = read_file(file, kLargestEntry);
    // The whole key is compared, so that two with one digest cannot be confused.
    if (bytes.size() >= header.size() + kDigestLength && bytes.starts_with(header)) {
      std::string value = bytes.substr(header.size() + kDigestLength);
      if (bytes.compare(header.size(), kDigestLength, digest_of(value)) == 0) return value;
    }
    log_(LogLevel::info, "{} is damaged or not this entry, and will be made again", file.string());
  } catch (const Error& error) {
    log_(LogLevel::info, "{} will be made again: {}", file.string(), error.what());
  }
  return std::nullopt;
}

void DiskCache::store(std::string_view kind, std::string_view key, std::string_view value) {
  if (!enabled()) return;
  const std::string header = header_of(kind, key);
  try {
    std::filesystem::create_directories(folder_);
    write_file(file_of(kind, header), {header, digest_of(value), value});
  } catch (const std::runtime_error& error) {
    if (!std::exchange(warned_, true))
      log_(LogLevel::warning, "the cache in {} cannot be written: {}", folder_.string(), error.what());
  }
}

}  // namespace gltensor::gl
