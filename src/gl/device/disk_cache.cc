#include "gl/device/disk_cache.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/files.h"

namespace gltensor::gl {
namespace {

namespace fs = std::filesystem;

constexpr int kCacheVersion = 1;
constexpr std::uint64_t kLargestEntry = 64 << 20;
constexpr std::size_t kDigestLength = 16;

/// FNV-1a.
std::string digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text("{:016x}", hash);
}

std::string_view name_of(DiskCache::Kind kind) {
  return std::array{"program", "shaders", "tuning"}[static_cast<std::size_t>(kind)];
}

/// The folder may hold files that are not ours.
bool makes_way(std::string_view name) {
  const std::string_view digest = name.substr(name.find('-') + 1);
  return (name.starts_with("program-") || name.starts_with("shaders-")) && digest.size() == kDigestLength &&
         digest.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uint64_t limit, const Capabilities& capabilities, const Logger& log)
    : folder_(std::move(folder)),
      limit_(limit),
      driver_(text("{}\n{}\n{}\n{}", capabilities.vendor, capabilities.renderer, capabilities.version,
                   capabilities.profile)),
      log_(log) {}

std::string DiskCache::header_of(Kind kind, std::string_view key) const {
  return text("gltensor {} {}\n{}\n{}\n{}\n", name_of(kind), kCacheVersion, driver_, key.size(), key);
}

fs::path DiskCache::file_of(Kind kind, std::string_view header) const {
  return folder_ / text("{}-{}", name_of(kind), digest_of(header));
}

std::optional<std::string> DiskCache::load(Kind kind, std::string_view key) const {
  if (!enabled()) return std::nullopt;
  const std::string header = header_of(kind, key);
  const fs::path file = file_of(kind, header);
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return std::nullopt;
  if (kind != Kind::tuning) fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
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

bool DiskCache::make_room(std::uint64_t bytes) {
  if (bytes > limit_) return false;
  if (bytes > room_) {
    // Another process may remove any of these meanwhile.
    std::error_code gone;
    std::multimap<fs::file_time_type, std::pair<fs::path, std::uint64_t>> oldest_first;
    std::uint64_t used = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (!makes_way(entry.path().filename().string())) continue;
      const std::uint64_t size = entry.file_size(gone);
      if (gone) continue;
      used += size;
      oldest_first.emplace(entry.last_write_time(gone), std::pair(entry.path(), size));
    }
    // A full folder loses an eighth, so that it is not listed again for each program.
    const std::uint64_t wanted = used <= limit_ - bytes ? used : limit_ - std::max(bytes, limit_ / 8);
    for (auto next = oldest_first.begin(); used > wanted; ++next) {
      fs::remove(next->second.first, gone);
      used -= next->second.second;
    }
    room_ = limit_ - used;
  }
  room_ -= bytes;
  return true;
}

void DiskCache::store(Kind kind, std::string_view key, std::string_view value) {
  if (!enabled()) return;
  const std::string header = header_of(kind, key);
  try {
    fs::create_directories(folder_);
    if (kind != Kind::tuning && !make_room(header.size() + kDigestLength + value.size())) return;
    write_file(file_of(kind, header), {header, digest_of(value), value});
  } catch (const std::runtime_error& error) {
    if (!std::exchange(warned_, true))
      log_(LogLevel::warning, "the cache in {} cannot be written: {}", folder_.string(), error.what());
  }
}

}  // namespace gltensor::gl
