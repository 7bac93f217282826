#include "kernels/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/integers.h"

namespace gltensor::kernels {
namespace {

using graph::Expr;
using graph::Exprs;

/// Sets `down` and `pages` from `across`, and says whether they fit.
bool fill_pages(Layout& layout, const Capabilities& capabilities) {
  const std::int64_t rows = ceil_div(layout.tiles(), layout.across);
  const std::int64_t pages = ceil_div(rows, capabilities.max_texture_size / layout.tile_height());
  if (pages * layout.planes > capabilities.max_array_layers) return false;
  layout.pages = static_cast<int>(pages);
  layout.down = static_cast<int>(ceil_div(rows, pages));
  return true;
}

/// Doubles `across` while that makes the page more square, so that addresses divide by a power of two where they can.
void widen(Layout& layout, const Capabilities& capabilities, double aspect) {
  const int most = capabilities.max_texture_size / layout.tile_width();
  const auto height = [&] { return ceil_div(layout.tiles(), layout.across) * layout.tile_height(); };
  const auto too_tall = [&] {
    return height() > capabilities.max_texture_size ||
           static_cast<double>(height()) > aspect * layout.across * layout.tile_width();
  };
  while (layout.across * 2 <= most && layout.across < layout.tiles() && too_tall()) layout.across *= 2;
  if (height() > capabilities.max_texture_size)
    layout.across = static_cast<int>(std::min<std::int64_t>(most, layout.tiles()));
}

std::optional<Layout> flat_layout(Layout layout, const Capabilities& capabilities) {
  // Rows that end where the tensor's do need no division to address.
  const graph::Sizes counts = layout.tile_counts();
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

int last_long_axis(const Shape& shape) {
  int axis = shape.rank() - 1;
  while (axis > 0 && shape[axis] == 1) --axis;
  return axis;
}

}  // namespace

std::int64_t Layout::cell_size(int axis) const {
  return std::int64_t{axis == lane_axis ? kLanes : 1} * (axis == plane_axis ? planes : 1);
}

std::vector<int> Layout::tile_axes() const {
  if (is_atlas) return {1, 0};
  std::vector<int> axes(shape.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

graph::Sizes Layout::tile_counts() const {
  graph::Sizes counts;
  for (const int axis : tile_axes()) counts.push_back(ceil_div(shape[axis], cell_size(axis)));
  return counts;
}

std::int64_t Layout::tiles() const {
  const graph::Sizes counts = tile_counts();
  return product_of(counts);
}

Layout::Address Layout::address(graph::Builder& builder, const Exprs& at) const {
  const Expr zero = builder.integer(0);
  Exprs cell;
  for (const int axis : tile_axes()) cell.push_back(quotient(at[axis], cell_size(axis)));
  const Expr tile = clamp(flatten(builder, cell, tile_counts()), 0, std::int64_t{across} * down * pages - 1);
  const Exprs place = unflatten(tile, graph::Sizes{pages, down, across});
  const auto within_tile = [&](int axis) { return is_atlas ? clamp(at[axis], 0, shape[axis] - 1) : zero; };
  const Expr plane = planes == 1 ? zero : remainder(quotient(at[plane_axis], cell_size(plane_axis) / planes), planes);
  return {.x = place[2] * tile_width() + within_tile(3),
          .y = place[1] * tile_height() + within_tile(2),
          .layer = place[0] * planes + plane,
          .lane = lane_axis < 0 ? zero : remainder(at[lane_axis], kLanes)};
}

Exprs Layout::cell_at(Expr x, Expr y, Expr page) const {
  const Expr tile = (page * down + quotient(y, tile_height())) * across + quotient(x, tile_width());
  const Exprs cell = unflatten(tile, tile_counts());
  return is_atlas ? Exprs{cell[1], cell[0], remainder(y, tile_height()), remainder(x, tile_width())} : cell;
}

Exprs Layout::element_of(Exprs cell, int plane, int lane) const {
  if (planes > 1) cell[plane_axis] = cell[plane_axis] * planes + plane;
  if (lane_axis >= 0) cell[lane_axis] = cell[lane_axis] * kLanes + lane;
  return cell;
}

bool is_picture(const Shape& shape, const Capabilities& capabilities) {
  return shape.rank() == 3 && shape[2] <= kLanes && std::max(shape[0], shape[1]) <= capabilities.max_texture_size;
}

Layout picture_layout(const Shape& shape) {
  const int planes = shape.rank() == 4 ? static_cast<int>(shape[0]) : 1;
  return {.shape = shape,
          .lane_axis = shape.rank() - 1,
          .plane_axis = planes > 1 ? 0 : -1,
          .planes = planes,
          .across = static_cast<int>(shape[-2]),
          .down = static_cast<int>(shape[-3])};
}

std::optional<Layout> atlas_layout(const Shape& shape, const Capabilities& capabilities, int planes) {
  if (shape.rank() != 4 || std::max(shape[2], shape[3]) > capabilities.max_texture_size) return std::nullopt;
  Layout layout{.shape = shape, .lane_axis = 1, .plane_axis = planes > 1 ? 1 : -1, .planes = planes, .is_atlas = true};
  // A single column wastes no tile and has the simplest addresses, so a tall page is welcome.
  constexpr double kAspect = 64;
  widen(layout, capabilities, kAspect);
  return fill_pages(layout, capabilities) ? std::optional(layout) : std::nullopt;
}

Layout choose_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking, int planes) {
  if (is_picture(shape, capabilities)) return picture_layout(shape);
  const int lanes = blocking.lanes >= 0 ? blocking.lanes : last_long_axis(shape);
  std::optional<Layout> layout;
  if (blocking.planes >= 0 && planes > 1) {
    layout = flat_layout({shape, lanes, blocking.planes, planes}, capabilities);
  }
  if (!layout && lanes == 1) layout = atlas_layout(shape, capabilities, 1);
  if (!layout) layout = flat_layout({shape, lanes}, capabilities);
  if (!layout) {
    fail(ErrorCode::limit_exceeded, "a tensor of shape {0} does not fit this device's limit of {1}x{1}x{2} texels",
         shape, capabilities.max_texture_size, capabilities.max_array_layers);
  }
  return *layout;
}

GLTexture::Type storage_for(const Shape& shape, DataType type, bool as_half, const Capabilities& capabilities) {
  // A video plane then goes up as it is.
  if (size_of(type) == 1 && is_picture(shape, capabilities) && shape[2] <= 2)
    return shape[2] == 1 ? GLTexture::R8 : GLTexture::RG8;
  if (!is_floating(type)) return size_of(type) == 1 ? GLTexture::UI8 : GLTexture::I32;
  return gl::renderable_type(type == DataType::float16 || as_half ? GLTexture::FP16 : GLTexture::FP32, capabilities);
}

}  // namespace gltensor::kernels
