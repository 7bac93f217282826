#pragma once

#include <cstdint>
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
  /// Tuning is small and takes minutes to find, so it neither counts towards the limit nor makes way.
  enum class Kind { program, shaders, tuning };

  /// With no folder it holds nothing. Entries are those of this driver and profile.
  DiskCache(std::filesystem::path folder, std::uint64_t limit, const Capabilities& capabilities, const Logger& log);

  [[nodiscard]] bool enabled() const { return !folder_.empty(); }
  [[nodiscard]] std::optional<std::string> load(Kind kind, std::string_view key) const;
  void store(Kind kind, std::string_view key, std::string_view value);

 private:
  [[nodiscard]] std::string header_of(Kind kind, std::string_view key) const;
  [[nodiscard]] std::filesystem::path file_of(Kind kind, std::string_view header) const;
  /// False if an entry of that size can never fit.
  bool make_room(std::uint64_t bytes);

  std::filesystem::path folder_;
  std::uint64_t limit_;
  std::uint64_t room_ = 0;  // as of the last look at the folder, less what has been stored since
  std::string driver_;
  const Logger& log_;
  bool warned_ = false;
};

}  // namespace gltensor::gl
