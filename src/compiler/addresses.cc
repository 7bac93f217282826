// A layout's places as terms of a shader.
#include <algorithm>

#include "compiler/layout.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Kind;
using graph::Op;

/// Division and multiplication of an index that is not negative.
class Indexing {
 public:
  Indexing(const Layout& layout, Arithmetic arithmetic)
      : regular_(layout.is_atlas && arithmetic == Arithmetic::regular) {}

  /// The remainder is known to be below `used`, if that is given.
  [[nodiscard]] std::pair<Expr, Expr> divided(Expr index, std::int64_t size, std::int64_t used = 0) const {
    if (!regular_ || index.known()) return {quotient(index, size), remainder(index, size)};
    return {index.builder->leaf(Op::quotient, Kind::integer, size, {index}, {0, index.range().high / size}),
            index.builder->leaf(Op::remainder, Kind::integer, size, {index}, {0, (used > 0 ? used : size) - 1})};
  }
  [[nodiscard]] Expr times(Expr index, std::int64_t size) const {
    if (!regular_ || index.known()) return index * size;
    return index.builder->leaf(Op::multiply, Kind::integer, 0, {index, index.builder->integer(size)},
                               {0, index.range().high * size});
  }

 private:
  bool regular_;
};

}  // namespace

Layout::Address Layout::address(graph::Builder& builder, const Exprs& at, Arithmetic arithmetic) const {
  const Expr zero = builder.integer(0);
  Expr tile = zero;
  Expr inner = zero;
  const Indexing indexing(*this, arithmetic);
  const Expr along_lanes = lane_axis < 0 ? zero : at[lane_axis];
  // A slice whose plane the shader has to work out anyway is found alike for any cell.
  const Expr slice = quotient(along_lanes, kLanes);
  const bool is_index = slice.range().bounded() && slice.range().low >= 0;
  const Indexing by_slice(*this, remainder(slice, 2).known() || !is_index ? Arithmetic::simplified : arithmetic);
  // Slices that are whole cells apart share one division.
  constexpr std::int64_t kMostSlices = 8;
  const bool has_offset = slice.term().op == Op::linear && kMostSlices % cell.slices == 0;
  const std::int64_t offset =
      has_offset ? std::max<std::int64_t>(std::min(slice.term().value, slice.range().low), 0) : 0;
  const std::int64_t whole = offset / kMostSlices * kMostSlices;
  const auto [near_bank, plane] = by_slice.divided(slice - whole, cell.slices);
  const Expr bank = near_bank + whole / cell.slices;
  const graph::Sizes steps = strides();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    // Each axis is clamped by itself, so that a loop along another does not have to.
    const std::int64_t count = ceil_div(shape[axis], cell_size(axis));
    if (count == 1) continue;
    Expr& index = is_inner(axis) ? inner : tile;
    index = index + clamp(axis == lane_axis ? bank : quotient(at[axis], cell_size(axis)), 0, count - 1) * steps[axis];
  }
  const auto [row, column] = indexing.divided(tile, across);
  const Exprs place = unflatten(row, graph::Sizes{pages, down});
  const Expr pixel = plane_axis < 0 ? zero : remainder(at[plane_axis], cell.pixels);
  return {.x = indexing.times(column, tile_width) + remainder(inner, columns()),
          .y = indexing.times(pages == 1 ? row : place[1], tile_height) + quotient(inner, columns()),
          .layer = by_slice.times(place[0] * cell.pixels + pixel, cell.slices) + plane,
          .lane = remainder(along_lanes, kLanes)};
}

Exprs Layout::cell_at(Expr x, Expr y, Expr page, Arithmetic arithmetic) const {
  const auto along_axes = [&](Expr index, bool inner) {
    const graph::Sizes sizes = counts(inner);
    return unflatten(min(index, product_of(sizes) - 1), sizes);
  };
  const Indexing indexing(*this, arithmetic);
  const auto [column, inner_x] = indexing.divided(x, tile_width, columns());
  const auto [row, inner_y] = indexing.divided(y, tile_height, rows());
  Exprs at = along_axes(indexing.times(page * down + row, across) + column, false);
  const Exprs inner = along_axes(inner_y * columns() + inner_x, true);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (is_inner(axis)) at[axis] = inner[axis];
  }
  return at;
}

Exprs Layout::element_of(Exprs at, int plane, int lane) const {
  if (plane_axis >= 0) at[plane_axis] = at[plane_axis] * cell.pixels + plane / cell.slices;
  if (lane_axis >= 0) at[lane_axis] = (at[lane_axis] * cell.slices + plane % cell.slices) * kLanes + lane;
  return at;
}

}  // namespace gltensor::compiler
