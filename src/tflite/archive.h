// The zip archives that hold a model's labels, and the models of a MediaPipe bundle. Their makers compress nothing, so
// that each member can be used where it lies.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace gltensor::tflite {

struct Member {
  std::string_view name;
  std::optional<std::string_view> bytes;  ///< Unset if it is compressed or encrypted.
};

/// Those of the archive that `bytes` ends with, and none if there is none. Throws `bad_file` if it is corrupt.
std::vector<Member> members_of(std::string_view bytes);

}  // namespace gltensor::tflite
