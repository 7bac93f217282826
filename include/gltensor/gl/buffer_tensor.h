#pragma once

#include <cstddef>
#include <vector>

#include "gltensor/core/shape.h"
#include "gltensor/gl/mappable.h"

namespace gltensor {

/// Unused elements on each side of every row. A row runs along the last axis.
struct RowPadding {
  int left = 0;
  int right = 0;
};

/// A row-major tensor in a GL buffer object, which is zero at first. Elements are as on the host: bool takes a byte.
/// `Tensor::from_buffer` and `Tensor::write_to` convert on the GPU.
class GLBufferTensor : public GLMappable {
 public:
  /// Throws `invalid_argument` for an empty shape or negative padding, `limit_exceeded` past 2^30 bytes, and
  /// `out_of_memory`.
  GLBufferTensor(GLContext& context, const Shape& shape, DataType type, const RowPadding& padding = {});

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const RowPadding& padding() const { return padding_; }
  /// For each axis.
  [[nodiscard]] std::vector<std::size_t> strides_in_bytes() const;
  /// The left padding, which comes before the first element unless it `needs_shifting`.
  [[nodiscard]] std::size_t offset_in_bytes() const;
  /// The GL name, for the host's own shaders. The GL buffer is `size_in_bytes()` rounded up to a multiple of 16.
  [[nodiscard]] unsigned gc_buffer() const;

  /// Marks that each row starts at the left edge, where its padding should be. `Tensor::write_to` and `clear` unmark
  /// it.
  void set_needs_shifting(bool needs_shifting);
  [[nodiscard]] bool needs_shifting() const;
  /// If it is marked: moves each row right by the left padding, zeroes the gap, and unmarks it.
  void shift();

 private:
  Shape shape_;
  RowPadding padding_;
};

}  // namespace gltensor
