#include "runtime/packing.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/integers.h"

namespace gltensor::runtime {
namespace {

using compiler::CellShape;
using compiler::kLanes;
using compiler::Layout;

/// Finds the place of each element in a view of the texels, counted in values.
class Walker {
 public:
  Walker(const Layout& layout, int stride, int channels)
      : layout_(layout),
        texel_(channels),
        row_(texel_ * stride),
        layer_(row_ * layout.extent().height),
        strides_(layout.strides()),
        last_(layout.shape.rank() - 1) {
    // Else the rows of a 1x1 convolution's weights would be one element long.
    while (last_ > 0 && layout.shape[last_] == 1) --last_;
  }

  /// Calls `copy(element, place, count, step)` for runs of successive elements that lie `step` places apart.
  template <class Copy>
  void walk(const Copy& copy) const {
    const Shape& shape = layout_.shape;
    if (shape.rank() == 0) return copy(0, 0, 1, 1);
    // `at` counts through the other axes as an odometer does, and `before[a]` is the offset from those before axis a.
    // From row [0, 2] to [1, 0] of a [2, 3, n], axis 0 moves, so before[1] and before[2] are both found anew.
    const std::int64_t length = shape[last_];
    std::vector<std::int64_t> at(last_);
    std::vector<Offset> before(last_ + 1);
    for (std::int64_t element = 0, elements = shape.elements(); element < elements; element += length) {
      walk_row(before[last_], element, length, copy);
      int axis = last_ - 1;
      for (; axis >= 0 && ++at[axis] == shape.begin()[axis]; --axis) at[axis] = 0;
      if (axis >= 0) std::fill(before.begin() + axis + 1, before.end(), moved(before[axis], axis, at[axis]));
    }
  }

 private:
  struct Offset {
    std::int64_t tile = 0;
    std::int64_t cell = 0;  ///< In its tile.
    std::int64_t inside = 0;
  };

  [[nodiscard]] Offset moved(Offset from, int axis, std::int64_t by) const {
    const CellShape& cell = layout_.cell;
    if (axis == layout_.lane_axis) from.inside += by % kLanes + by / kLanes % cell.slices * layer_;
    if (axis == layout_.plane_axis) from.inside += by % cell.pixels * cell.slices * layer_;
    (layout_.is_inner(axis) ? from.cell : from.tile) += by / layout_.cell_size(axis) * strides_[axis];
    return from;
  }

  [[nodiscard]] std::int64_t place_of(Offset offset) const {
    const auto tile = static_cast<std::uint32_t>(offset.tile);
    const auto cell = static_cast<std::uint32_t>(offset.cell);
    const std::uint32_t rows = tile / layout_.across;
    const std::uint32_t page = rows / layout_.down;
    const std::int64_t y = std::int64_t{rows - page * layout_.down} * layout_.tile_height + cell / layout_.columns();
    const std::int64_t x = std::int64_t{tile - rows * layout_.across} * layout_.tile_width + cell % layout_.columns();
    return layer_ * page * layout_.planes() + row_ * y + texel_ * x + offset.inside;
  }

  template <class Copy>
  void walk_row(Offset start, std::int64_t element, std::int64_t length, const Copy& copy) const {
    const bool along_lanes = last_ == layout_.lane_axis;
    const bool by_cells = last_ == layout_.plane_axis || (along_lanes && (layout_.is_atlas || layout_.cell.slices > 1));
    for (std::int64_t i = 0; i < length;) {
      const Offset offset = moved(start, last_, i);
      // To the end of the texture's or the tile's row, unless the next texel is elsewhere.
      const std::int64_t left = layout_.is_atlas ? layout_.columns() - offset.cell % layout_.columns()
                                                 : layout_.across - offset.tile % layout_.across;
      const std::int64_t count = std::min(length - i, (by_cells ? 1 : left) * (along_lanes ? kLanes : 1));
      copy(element + i, place_of(offset), count, along_lanes ? 1 : texel_);
      i += count;
    }
  }

  const Layout& layout_;
  std::int64_t texel_;
  std::int64_t row_;
  std::int64_t layer_;
  graph::Sizes strides_;
  int last_;
};

/// Whether the elements, in their own order, are the texels.
template <class View>
bool is_direct(const Layout& layout, const View& view) {
  return !layout.is_atlas && layout.planes() == 1 && view.stride == view.width && layout.shape.rank() > 0 &&
         layout.lane_axis == layout.shape.rank() - 1 &&
         (layout.shape[-1] == view.channels || layout.shape[-1] % kLanes == 0);
}

/// Calls `visit` with a value of an unsigned type of this size.
template <class Visit>
void with_word(std::size_t size, const Visit& visit) {
  if (size == 1) return visit(std::uint8_t{});
  size == 2 ? visit(std::uint16_t{}) : visit(std::uint32_t{});
}

void narrow(std::span<const float> floats, std::span<half> halves) {
  constexpr std::uint16_t kInfinity = 0x7c00;
  convert(floats, halves);
  const auto is_infinite = [](half value) { return (value.bits() & 0x7fff) == kInfinity; };
  if (count_in(std::span<const half>(halves), is_infinite) == 0) return;
  for (std::size_t i = 0; i < halves.size(); ++i) {
    if (is_infinite(halves[i]) && std::isfinite(floats[i])) halves[i] = half::from_bits(halves[i].bits() - 1);
  }
}

/// Elements in the type that texels hold. Floats are narrowed a window at a time, which stays in the processor's cache.
class Converted {
 public:
  Converted(const HostData& values, DataType type) : values_(values), size_(size_of(type)) {
    narrows_ = values.type() == DataType::float32 && type == DataType::float16;
    if (!narrows_ && size_ != size_of(values.type())) whole_ = values.converted(type);
  }

  /// Each `first` is at least the one before it.
  const std::byte* run_at(std::size_t first, std::size_t count) {
    if (!narrows_) return (whole_ ? *whole_ : values_).data<std::byte>() + first * size_;
    if (first + count > start_ + window_.size()) {
      start_ = first;
      window_.resize(std::min(std::max(count, kWindow), values_.size() - first));
      narrow({values_.data<float>() + first, window_.size()}, window_);
    }
    return reinterpret_cast<const std::byte*>(&window_[first - start_]);
  }

 private:
  static constexpr std::size_t kWindow = 8192;

  const HostData& values_;
  std::size_t size_;
  bool narrows_ = false;
  std::optional<HostData> whole_;
  std::vector<half> window_;
  std::size_t start_ = 0;
};

/// Writes only the places that elements have.
void scatter(const Layout& layout, const HostData& values, const TexelView& texels) {
  Converted converted(values, texels.type);
  with_word(size_of(texels.type), [&](auto word) {
    Walker(layout, texels.stride, texels.channels).walk([&](auto element, auto place, auto count, auto step) {
      const std::byte* from = converted.run_at(element, count);
      std::byte* to = static_cast<std::byte*>(texels.data) + place * sizeof word;
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(to + i * step * sizeof word, from + i * sizeof word, sizeof word);
    });
  });
}

}  // namespace

void pack(const Layout& layout, const HostData& values, const TexelView& texels) {
  const std::size_t size = size_of(texels.type);
  const std::size_t whole = size * texels.channels * texels.stride * texels.height;
  auto* to = static_cast<std::byte*>(texels.data);
  if (is_direct(layout, texels)) {
    const std::size_t used = values.size() * size;
    std::memcpy(to, Converted(values, texels.type).run_at(0, values.size()), used);
    std::memset(to + used, 0, whole - used);
    return;
  }
  // Mapped memory may be uncached, which makes scattered writes to it very slow.
  std::vector<std::byte> staged(whole);
  TexelView view = texels;
  view.data = staged.data();
  scatter(layout, values, view);
  std::memcpy(to, staged.data(), whole);
}

HostData packed_texels(const Layout& layout, const HostData& values, const Storage& storage) {
  const Extent extent = layout.extent();
  HostData texels(storage.value_type, extent.texels() * storage.channels);
  scatter(
      layout, values,
      {texels.data(), extent.width, extent.height * extent.layers, extent.width, storage.channels, storage.value_type});
  return texels;
}

HostData packed_block(const HostData& values, const compiler::WeightBlock& packing) {
  const DataType type = packing.holds_halves() ? DataType::float16 : DataType::float32;
  std::optional<HostData> converted;
  if (values.type() != type) converted = values.converted(type);
  const auto* from = (converted ? *converted : values).data<std::byte>();
  HostData packed(type, packing.bytes() / size_of(type));
  auto* to = packed.data<std::byte>();
  with_word(size_of(type), [&](auto word) {
    packing.for_each_place([&](std::int64_t place) {
      std::memcpy(to + place * sizeof word, from, sizeof word);
      from += sizeof word;
    });
  });
  return packed;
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

}  // namespace gltensor::runtime
