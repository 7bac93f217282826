#pragma once

#include <cstddef>

#include "gltensor/gl/mappable.h"
#include "gltensor/gl/texture.h"

namespace gltensor {

/// A lookup table, which is zero at first. Mapped, it shows its entries one after another.
/// A value finds the entry at `value + index_offset()`.
class GLLut : public GLMappable {
 public:
  static constexpr std::size_t kMaxElements = std::size_t{1} << 21;

  /// `type` is uint8, int16, float16 or float32. Throws `type_mismatch`, `invalid_argument` for no elements,
  /// `limit_exceeded` and `out_of_memory`.
  GLLut(GLContext& context, std::size_t num_elements, DataType type);

  [[nodiscard]] std::size_t num_elements() const;
  /// Half the number of elements for int16, and otherwise 0.
  [[nodiscard]] int index_offset() const;
  /// For a filter's `LUT_INPUT`, and for the host's own shaders. Entry `i` is component `i % 4` of texel `i / 4`,
  /// counted row by row. It is `UI8`, `I32`, `FP16` or `FP32`, or a packed form of the last two.
  [[nodiscard]] const GLTexture& texture() const;

 private:
  GLLut(GLContext& context, std::size_t num_elements, DataType type, GLPlainTexture texture);

  GLPlainTexture texture_;
};

}  // namespace gltensor
