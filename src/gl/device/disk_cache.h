#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/logger.h"
#include "gltensor/core/capabilities.h"

namespace gltensor::gl {

/// What a context keeps between processes: a file for each entry, in a folder that the user names.
/// docs/tuning.md has the format. Nothing here throws for a fault of a file, since every entry can be made again.
class DiskCache {
 public:
  /// With no folder it holds nothing. Entries are those of this driver and profile.
  DiskCache(std::filesystem::path folder, const Capabilities& capabilities, const Logger& log);

  [[nodiscard]] bool enabled() const { return !folder_.empty(); }
  /// `kind` is a word, which starts the file's name.
  [[nodiscard]] std::optional<std::string> load(std::string_view kind, std::string_view key) const;
  void store(std::string_view kind, std::string_view key, std::string_view value);

 private:
  [[nodiscard]] std::string header_of(std::string_view kind, std::string_view key) const;
  [[nodiscard]] std::filesystem::path file_of(std::string_view kind, std::string_view header) const;

  std::filesystem::path folder_;
  std::string driver_;
  const Logger& log_;
  bool warned_ = false;
};

}  // namespace gltensor::gl
