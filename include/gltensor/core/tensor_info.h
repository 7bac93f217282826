#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gltensor/core/data_type.h"
#include "gltensor/core/shape.h"

namespace gltensor {

struct Dimension {
  std::optional<std::int64_t> size{};  ///< Unset if it is symbolic.
  std::string name{};                  ///< A symbolic size's, if it has one.
};

/// A value `q` stands for `(q - zero_point) * scale`.
struct Quantization {
  float scale = 1;
  std::int64_t zero_point = 0;
};

/// An input or an output, as a model or a plan declares it.
struct TensorInfo {
  std::string name;
  DataType type = DataType::float32;
  std::optional<std::vector<Dimension>> dimensions{};  ///< Unset if even their number is open.
  /// An input whose values decide a shape, as Reshape's second does, or an integer that chooses a branch. They are
  /// read on the host.
  bool decides_shapes = false;

  // Only TensorFlow Lite's files state these four. `Model::run` applies none of them.
  std::optional<Quantization> quantization{};
  /// The model expects `(value - mean) / deviation`, with pixels from 0 to 255, and quantised after that. Each has one
  /// number, one for each channel, or none.
  std::vector<float> mean{};
  std::vector<float> deviation{};
  std::vector<std::string> labels{};  ///< Of the classes that it has scores for, or whose numbers it holds.
  /// "uint16", "uint32", "uint64" or "float64", where an ONNX file states a type that `type` only holds.
  std::string declared_type{};

  /// Throws `shape_mismatch` unless every size is fixed.
  [[nodiscard]] Shape shape() const;
};

/// As "float32 [batch, 3, 224, 224]".
[[nodiscard]] std::string to_string(const TensorInfo& info);

}  // namespace gltensor
