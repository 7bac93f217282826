// Textures as plain data: their sizes, and everything that differs between their types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gltensor/core/capabilities.h"
#include "gltensor/core/data_type.h"
#include "gltensor/core/storage_types.h"

namespace gltensor {

using StorageType = StorageTypes::Type;

struct Extent {
  int width = 1;
  int height = 1;
  int layers = 1;  ///< More than one makes an array texture.

  [[nodiscard]] std::size_t texels() const { return static_cast<std::size_t>(width) * height * layers; }
  bool operator==(const Extent&) const = default;
};

/// What a sampler or a colour output holds.
enum class Components { floating, unsigned_integer, integer };

struct Storage {
  StorageType type;
  std::string_view name;
  Components components;
  DataType value_type;  ///< With `channels`, how the host sees a texel.
  int channels;
  std::string_view output_type;  ///< The GLSL type of a colour output.
  std::string_view decode;       ///< The GLSL function from a fetched texel to its value, if one is needed.
  std::string_view encode;       ///< The GLSL function from a value to a colour output, if one is needed.

  [[nodiscard]] std::size_t texel_bytes() const { return size_of(value_type) * channels; }
};

/// Throws `invalid_argument` for a value that is no `StorageType`.
const Storage& storage_of(StorageType type);
bool is_renderable(StorageType type, const Capabilities& capabilities);
/// `type`, or its packed form where it is not renderable.
StorageType renderable_type(StorageType type, const Capabilities& capabilities);

/// What is added to a value to find its entry, so that a table of int16 has as many for negative values as for others.
constexpr std::int64_t index_offset_of(DataType type, std::int64_t count) {
  return type == DataType::int16 ? count / 2 : 0;
}

}  // namespace gltensor
