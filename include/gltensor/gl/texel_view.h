#pragma once

#include <cstddef>
#include <type_traits>

#include "gltensor/core/data_type.h"

namespace gltensor {

namespace detail {
void check_row(int y, int height, std::size_t element_size, DataType type);
}

/// Mapped texels, valid only during the callback that receives them. Packed storage shows as the values that it holds.
/// Row 0 is the row at `gl_FragCoord.y` = 0.5.
template <class Memory>
struct BasicTexelView {
  Memory* data = nullptr;
  int width = 0;
  int height = 0;
  int stride = 0;  ///< Texels from the start of one row to the start of the next.
  int channels = 0;
  DataType type = DataType::uint8;

  /// The `width * channels` values of a row. `T` is their type, or another of the same size to see their bits.
  /// Throws `type_mismatch` for a `T` of another size, and `invalid_argument` if there is no such row.
  template <class T>
  [[nodiscard]] auto* row(int y) const {
    detail::check_row(y, height, sizeof(T), type);
    using Value = std::conditional_t<std::is_const_v<Memory>, const T, T>;
    return static_cast<Value*>(data) + static_cast<std::ptrdiff_t>(y) * stride * channels;
  }
};

using TexelView = BasicTexelView<void>;
using ConstTexelView = BasicTexelView<const void>;

}  // namespace gltensor
