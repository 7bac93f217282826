#pragma once

#include <cstdint>

#include "core/allowance.h"

namespace gltensor::model {

/// What a model may ask for. docs/models.md states these.
struct Limits {
  std::int64_t file_bytes = INT32_MAX;  ///< Protobuf's own, and FlatBuffers'.
  std::int64_t weight_bytes = std::int64_t{4} << 30;
  std::int64_t nodes = 100'000;      ///< With every function expanded.
  std::int64_t entries = 4'000'000;  ///< Names, attributes and dimensions.
  int nesting = 64;
  /// Values that the CPU computes from constants, beside `kFoldsPerWeight` for each weight.
  std::int64_t folding = std::int64_t{1} << 27;

  static constexpr std::int64_t kFoldsPerWeight = 16;
};

}  // namespace gltensor::model
