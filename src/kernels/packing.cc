#include "kernels/packing.h"

#include <cstring>

#include "core/integers.h"

namespace gltensor::kernels {
namespace {

/// Finds the place of each element in a view of the texels, counted in values.
class Walker {
 public:
  Walker(const Layout& layout, int stride, int channels)
      : layout_(layout),
        texel_(channels),
        row_(texel_ * stride),
        layer_(row_ * layout.extent().height),
        tile_strides_(layout.shape.rank()) {
    const std::vector<int> axes = layout.tile_axes();
    const graph::Sizes counts = layout.tile_counts();
    std::int64_t tiles = 1;
    for (std::size_t i = axes.size(); i-- > 0; tiles *= counts[i]) tile_strides_[axes[i]] = tiles;
  }

  /// Calls `copy(element, place, count, step)` for runs of successive elements that lie `step` places apart.
  template <class Copy>
  void walk(const Copy& copy) const {
    const Shape& shape = layout_.shape;
    if (shape.rank() == 0) return copy(0, 0, 1, 1);
    // Offsets along the last axis are the same in every row, and those of the others change once in a row.
    const int last = shape.rank() - 1;
    const std::int64_t length = shape[last];
    std::vector<std::int64_t> at(last);
    std::vector<Offset> before(last + 1);
    for (std::int64_t element = 0, elements = shape.elements(); element < elements; element += length) {
      walk_row(before[last], element, length, copy);
      int axis = last - 1;
      for (; axis >= 0 && ++at[axis] == shape.begin()[axis]; --axis) at[axis] = 0;
      if (axis >= 0) std::fill(before.begin() + axis + 1, before.end(), moved(before[axis], axis, at[axis]));
    }
  }

 private:
  struct Offset {
    std::int64_t tile = 0;
    std::int64_t inside = 0;
  };

  [[nodiscard]] Offset moved(Offset from, int axis, std::int64_t by) const {
    if (layout_.is_atlas && axis >= 2) return {from.tile, from.inside + by * (axis == 2 ? row_ : texel_)};
    if (axis == layout_.lane_axis) {
      from.inside += by % kLanes;
      by /= kLanes;
    }
    if (axis == layout_.plane_axis) {
      from.inside += by % layout_.planes * layer_;
      by /= layout_.planes;
    }
    return {from.tile + by * tile_strides_[axis], from.inside};
  }

  [[nodiscard]] std::int64_t place_of(Offset offset) const {
    const auto tile = static_cast<std::uint32_t>(offset.tile);
    const std::uint32_t rows = tile / layout_.across;
    const std::uint32_t page = rows / layout_.down;
    return layer_ * page * layout_.planes + row_ * (rows - page * layout_.down) * layout_.tile_height() +
           texel_ * (tile - rows * layout_.across) * layout_.tile_width() + offset.inside;
  }

  template <class Copy>
  void walk_row(Offset start, std::int64_t element, std::int64_t length, const Copy& copy) const {
    const int last = layout_.shape.rank() - 1;
    if (layout_.is_atlas) return copy(element, place_of(start), length, texel_);
    const bool along_lanes = last == layout_.lane_axis;
    for (std::int64_t i = 0; i < length;) {
      const Offset offset = moved(start, last, i);
      // To the end of the texture's row, unless planes break the run.
      const std::int64_t texels = last == layout_.plane_axis ? 1 : layout_.across - offset.tile % layout_.across;
      const std::int64_t count = std::min(length - i, along_lanes ? texels * kLanes : texels);
      copy(element + i, place_of(offset), count, along_lanes ? 1 : texel_);
      i += count;
    }
  }

  const Layout& layout_;
  std::int64_t texel_;
  std::int64_t row_;
  std::int64_t layer_;
  graph::Sizes tile_strides_;
};

/// Whether the elements, in their own order, are the texels.
template <class View>
bool is_direct(const Layout& layout, const View& view) {
  return !layout.is_atlas && layout.planes == 1 && view.stride == view.width && layout.shape.rank() > 0 &&
         layout.lane_axis == layout.shape.rank() - 1 &&
         (layout.shape[-1] == view.channels || layout.shape[-1] % kLanes == 0);
}

/// Calls `visit` with a value of an unsigned type of this size.
template <class Visit>
void with_word(std::size_t size, const Visit& visit) {
  if (size == 1) return visit(std::uint8_t{});
  size == 2 ? visit(std::uint16_t{}) : visit(std::uint32_t{});
}

}  // namespace

void pack(const Layout& layout, const void* elements, const TexelView& texels) {
  const std::size_t size = size_of(texels.type);
  const std::size_t used = layout.shape.elements() * size;
  const std::size_t whole = size * texels.channels * texels.stride * texels.height;
  auto* to = static_cast<std::byte*>(texels.data);
  const auto* from = static_cast<const std::byte*>(elements);
  if (is_direct(layout, texels)) {
    std::memcpy(to, from, used);
    std::memset(to + used, 0, whole - used);
    return;
  }
  // Mapped memory may be uncached, which makes scattered writes to it very slow.
  std::vector<std::byte> staged(whole);
  with_word(size, [&](auto word) {
    Walker(layout, texels.stride, texels.channels).walk([&](auto element, auto place, auto count, auto step) {
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(&staged[(place + i * step) * sizeof word], from + (element + i) * sizeof word, sizeof word);
      }
    });
  });
  std::memcpy(to, staged.data(), whole);
}

void unpack(const Layout& layout, const ConstTexelView& texels, void* elements) {
  const std::size_t size = size_of(texels.type);
  auto* to = static_cast<std::byte*>(elements);
  const auto* from = static_cast<const std::byte*>(texels.data);
  if (is_direct(layout, texels)) {
    std::memcpy(to, from, layout.shape.elements() * size);
    return;
  }
  with_word(size, [&](auto word) {
    Walker(layout, texels.stride, texels.channels).walk([&](auto element, auto place, auto count, auto step) {
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + (element + i) * sizeof word, from + (place + i * step) * sizeof word, sizeof word);
      }
    });
  });
}

}  // namespace gltensor::kernels
