#include "model/sampling.h"

#include "runtime/access.h"

namespace gltensor::model {

Tensor sampled_at(const Tensor& images, const Tensor& places) {
  using graph::Expr;
  const Shape& from = images.shape();
  const Shape& grid = places.shape();
  if (from.rank() != 4 || from.elements() == 0 || grid.rank() != 4 || grid[0] != from[0] || grid[3] != 2 ||
      !is_floating(images.type()))
    fail(ErrorCode::shape_mismatch, "positions {} do not suit {} {}", grid, images.type(), from);
  const Tensor exact = keep_fp32(as_real(places));
  const auto sample = [&](graph::Recorder& recorder, const graph::Exprs& at) {
    const auto tap = [&](int axis, int further) {
      const Expr place =
          clamp(recorder.load(runtime::Access::node(exact), {at[0], at[2], at[3], recorder.integer(3 - axis)}), -2,
                from[axis] + 1);
      const Expr low = call(graph::Op::floor, place);
      const Expr index = to_int(low) + further;
      return std::pair(clamp(index, 0, from[axis] - 1),
                       select(index >= 0 && index < from[axis], further == 1 ? place - low : 1 - (place - low), 0));
    };
    const auto corner = [&](int down, int across) {
      const auto [row, row_weight] = tap(2, down);
      const auto [column, column_weight] = tap(3, across);
      return recorder.load(runtime::Access::node(images), {at[0], at[1], row, column}) * (row_weight * column_weight);
    };
    Expr total = corner(0, 0);
    for (const int other : {1, 2, 3}) total = total + corner(other / 2, other % 2);
    return total;
  };
  return runtime::Access::tensor(
      graph::map({"sample", {from[0], from[1], grid[1], grid[2]}, DataType::float32}, sample));
}

}  // namespace gltensor::model
