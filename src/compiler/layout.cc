#include "compiler/layout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

/// Sets `down` and `pages` from `across`, and says whether they fit.
bool fill_pages(Layout& layout, const Capabilities& capabilities) {
  const std::int64_t rows = ceil_div(layout.tiles(), layout.across);
  const std::int64_t pages = ceil_div(rows, capabilities.max_texture_size / layout.tile_height);
  if (pages * layout.planes() > capabilities.max_array_layers) return false;
  layout.pages = static_cast<int>(pages);
  layout.down = static_cast<int>(ceil_div(rows, pages));
  return true;
}

/// Doubles `across` while that makes the page more square, so that addresses divide by a power of two where they can.
void widen(Layout& layout, const Capabilities& capabilities, double aspect) {
  const int most = capabilities.max_texture_size / layout.tile_width;
  const auto height = [&] { return ceil_div(layout.tiles(), layout.across) * layout.tile_height; };
  const auto too_tall = [&] {
    return height() > capabilities.max_texture_size ||
           static_cast<double>(height()) > aspect * layout.across * layout.tile_width;
  };
  while (layout.across * 2 <= most && layout.across < layout.tiles() && too_tall()) layout.across *= 2;
  if (height() > capabilities.max_texture_size)
    layout.across = static_cast<int>(std::min<std::int64_t>(most, layout.tiles()));
}

std::optional<Layout> flat_layout(Layout layout, const Capabilities& capabilities) {
  // Rows that end where the tensor's do need no division to address.
  const graph::Sizes counts = layout.counts(false);
  const double side = std::sqrt(static_cast<double>(layout.tiles()));
  for (auto count = counts.rbegin(); count != counts.rend(); ++count) {
    const std::int64_t wider = layout.across * *count;
    const bool too_wide = static_cast<double>(wider) > 4 * side || (wider == layout.tiles() && wider > 2);
    if (wider > capabilities.max_texture_size || too_wide) break;
    layout.across = static_cast<int>(wider);
  }
  widen(layout, capabilities, 4);
  return fill_pages(layout, capabilities) ? std::optional(layout) : std::nullopt;
}

Layout with_cell(const Shape& shape, graph::Blocking blocking, CellShape cell) {
  const bool has_pixels = cell.pixels > 1 && blocking.planes >= 0 && blocking.planes != blocking.lanes;
  return {shape, blocking.lanes, has_pixels ? blocking.planes : -1, {has_pixels ? cell.pixels : 1, cell.slices}};
}

}  // namespace

std::int64_t Layout::cell_size(int axis) const {
  return axis == lane_axis ? kLanes * cell.slices : (axis == plane_axis ? cell.pixels : 1);
}

graph::Sizes Layout::counts(bool inner) const {
  graph::Sizes counts(shape.rank(), 1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (is_inner(axis) == inner) counts[axis] = ceil_div(shape[axis], cell_size(axis));
  }
  return counts;
}

graph::Sizes Layout::strides() const {
  graph::Sizes strides(shape.rank());
  std::array<std::int64_t, 2> next{1, 1};
  for (int axis = shape.rank(); axis-- > 0;) {
    strides[axis] = next[is_inner(axis)];
    next[is_inner(axis)] *= ceil_div(shape[axis], cell_size(axis));
  }
  return strides;
}

std::int64_t Layout::tiles() const { return product_of(counts(false)); }

int last_long_axis(const Shape& shape) {
  int axis = shape.rank() - 1;
  while (axis > 0 && shape[axis] == 1) --axis;
  return axis;
}

bool is_picture(const Shape& shape, const Capabilities& capabilities) {
  return shape.rank() == 3 && shape[2] <= kLanes && std::max(shape[0], shape[1]) <= capabilities.max_texture_size;
}

Layout picture_layout(const Shape& shape) {
  const int planes = shape.rank() == 4 ? static_cast<int>(shape[0]) : 1;
  return {.shape = shape,
          .lane_axis = shape.rank() - 1,
          .plane_axis = planes > 1 ? 0 : -1,
          .cell = {.pixels = planes},
          .across = static_cast<int>(shape[-2]),
          .down = static_cast<int>(shape[-3])};
}

std::optional<Layout> atlas_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking,
                                   CellShape cell) {
  Layout layout = with_cell(shape, blocking, cell);
  layout.is_atlas = true;
  const graph::Sizes counts = layout.counts(true);
  const std::int64_t cells = product_of(counts);
  // The tensor's own rows need no division to address. One long row would waste half of each 2x2 group of fragments.
  std::int64_t width = counts[shape.rank() - (layout.lane_axis == shape.rank() - 1 && shape.rank() > 1 ? 2 : 1)];
  if (std::max(width, cells / width) > capabilities.max_texture_size || (width == cells && cells > 16)) {
    width = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::ceil(std::sqrt(cells)))));
  }
  if (width > capabilities.max_texture_size) return std::nullopt;
  layout.tile_width = static_cast<int>(width);
  layout.tile_height = static_cast<int>(ceil_div(cells, width));

  // Drivers shade blocks of up to 4x4, so a narrow page should end where one does.
  const auto is_ragged = [&] { return layout.across * width < (layout.across * width % 4 == 0 ? 8 : 32); };
  const auto can_double = [&] {
    return layout.tiles() % (std::int64_t{layout.across} * 2) == 0 &&
           layout.across * width * 2 <= capabilities.max_texture_size;
  };
  while (is_ragged() && can_double()) layout.across *= 2;
  // Few columns waste no tile, so a tall page is welcome.
  constexpr double kAspect = 512;
  widen(layout, capabilities, kAspect);
  return fill_pages(layout, capabilities) ? std::optional(layout) : std::nullopt;
}

Layout aligned_to_squares(Layout layout, int side, const Capabilities& capabilities) {
  const auto padded = [&](int size) {
    return static_cast<int>(size <= side ? std::bit_ceil(static_cast<unsigned>(std::max(size, 2))) : round_up(size, 2));
  };
  Layout aligned = layout;
  aligned.tile_width = padded(layout.tile_width);
  aligned.tile_height = padded(layout.tile_height);
  aligned.spare_columns = aligned.tile_width - layout.tile_width;
  aligned.spare_rows = aligned.tile_height - layout.tile_height;
  const Extent extent = aligned.extent();
  return std::max(extent.width, extent.height) <= capabilities.max_texture_size ? aligned : layout;
}

std::optional<Layout> row_layout(const Shape& shape, const Capabilities& capabilities, int lane_axis) {
  const std::int64_t width = shape.elements() / shape[lane_axis];
  const std::int64_t slices = ceil_div(shape[lane_axis], kLanes);
  if (std::max(width, slices) > capabilities.max_texture_size) return std::nullopt;
  return Layout{.shape = shape,
                .lane_axis = lane_axis,
                .is_atlas = true,
                .tile_width = static_cast<int>(width),
                .down = static_cast<int>(slices)};
}

Layout choose_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking, CellShape cell) {
  if (is_picture(shape, capabilities)) return picture_layout(shape);
  if (blocking.lanes < 0) blocking.lanes = last_long_axis(shape);
  std::optional<Layout> layout;
  if (shape.rank() == 4 && blocking.lanes == 1) layout = atlas_layout(shape, capabilities, blocking, cell);
  if (!layout) layout = flat_layout(with_cell(shape, blocking, cell), capabilities);
  if (!layout) layout = flat_layout({shape, blocking.lanes}, capabilities);
  if (!layout) {
    fail(ErrorCode::limit_exceeded, "a tensor of shape {0} does not fit this device's limit of {1}x{1}x{2} texels",
         shape, capabilities.max_texture_size, capabilities.max_array_layers);
  }
  return *layout;
}

StorageType storage_for(const Layout& layout, DataType type, bool as_half, const Capabilities& capabilities) {
  // A video plane then goes up as it is.
  const Shape& shape = layout.shape;
  if (size_of(type) == 1 && is_picture(shape, capabilities) && shape[2] <= 2 && layout == picture_layout(shape))
    return shape[2] == 1 ? StorageType::R8 : StorageType::RG8;
  if (!is_floating(type)) return size_of(type) == 1 ? StorageType::UI8 : StorageType::I32;
  if (type != DataType::float16 && !as_half) return renderable_type(StorageType::FP32, capabilities);
  return capabilities.lossy_halves ? StorageType::FP16_COMPAT : renderable_type(StorageType::FP16, capabilities);
}

}  // namespace gltensor::compiler
