// Everything that differs between texture types, in one table.
#pragma once

#include <string_view>

#include "gl/api.h"
#include "gltensor/gl/texture.h"

namespace gltensor::gl {

/// What a sampler or a colour output holds.
enum class Components { floating, unsigned_integer, integer };

struct Storage {
  GLTexture::Type type;
  std::string_view name;
  GLenum internal_format;
  GLenum format;  ///< With `component_type`, the pair in which texels are uploaded.
  GLenum component_type;
  Components components;
  DataType value_type;  ///< With `channels`, how the host sees a texel.
  int channels;
  std::string_view output_type;  ///< The GLSL type of a colour output.
  std::string_view decode;       ///< The GLSL function from a fetched texel to its value, if one is needed.
  std::string_view encode;       ///< The GLSL function from a value to a colour output, if one is needed.

  [[nodiscard]] std::size_t texel_bytes() const { return size_of(value_type) * channels; }
};

/// Throws `invalid_argument` for a value that is no `Type`.
const Storage& storage_of(GLTexture::Type type);
bool is_renderable(GLTexture::Type type, const Capabilities& capabilities);
/// `type`, or its packed form where it is not renderable.
GLTexture::Type renderable_type(GLTexture::Type type, const Capabilities& capabilities);

}  // namespace gltensor::gl
