#include "gltensor/vision/geometry.h"

#include <algorithm>

#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"
#include "vision/checks.h"

namespace gltensor {

using ops::Call;
using ops::Expr;
using ops::Exprs;
using ops::NodePtr;
using ops::Op;
using ops::Recorder;

Tensor square_boxes(const Tensor& boxes, float scale) {
  const std::vector<Tensor> corners = split(vision::box_list(Call("square_boxes"), boxes), {2, 2}, 1);
  const std::vector<Tensor> sides = split(abs(corners[1] - corners[0]), {1, 1}, 1);
  const Tensor centre = (corners[0] + corners[1]) / 2;
  const Tensor reach = maximum(sides[0], sides[1]) * (scale / 2);
  return keep_fp32(concat({centre - reach, centre + reach}, 1));
}

Tensor bounding_boxes(const Tensor& points) {
  const Call op("bounding_boxes");
  const Tensor places = vision::columns(vision::point_lists(op, points), 0, 2);
  if (places.shape()[1] == 0) op.fail(ErrorCode::shape_mismatch, "{} has no points", points.shape());
  return keep_fp32(concat({min(places, 1), max(places, 1)}, 1));
}

Tensor angles_between(const Tensor& points, int from, int to) {
  const Call op("angles_between");
  const Tensor lists = vision::point_lists(op, points);
  if (std::min(from, to) < 0 || std::max(from, to) >= lists.shape()[1])
    op.fail(ErrorCode::invalid_argument, "{} does not have both point {} and point {}", lists.shape(), from, to);
  const Tensor line = vision::element(lists, 1, to) - vision::element(lists, 1, from);
  return keep_fp32(composed::angle_of(vision::element(line, 1, 0), vision::element(line, 1, 1)));
}

Tensor crop_matrices(const Tensor& boxes, Size size, const Operand& radians) {
  const Call op("crop_matrices");
  vision::check_size(op, size);
  const NodePtr edges = op.batch_of("box", boxes, {4});
  const NodePtr angles = op.batch_of("angle", ops::tensor(op.node_or_number(radians, DataType::float32)), {});
  const auto entry = [&](Recorder& recorder, const Exprs& at) {
    const auto edge = [&](int i) { return recorder.broadcast(edges, {at[0], recorder.integer(i)}); };
    const Expr angle = recorder.broadcast(angles, {at[0], recorder.integer(0)});
    const Expr cosine = call(Op::cos, angle);
    const Expr sine = call(Op::sin, angle);
    const Expr width = edge(2) - edge(0);
    const Expr height = edge(3) - edge(1);
    // What the crop's whole width, and its whole height, add to this row's coordinate.
    const Expr is_x = at[1] < 1;
    const Expr across = select(is_x, cosine, sine) * width;
    const Expr down = select(is_x, -sine, cosine) * height;
    const Expr twice_centre = select(is_x, edge(0) + edge(2), edge(1) + edge(3));
    const Exprs row{across / size.width, down / size.height, (twice_centre - across - down) * 0.5};
    return select(at[1] < 2, graph::pick(at[2], row), to_float(equals(at[2], 2)));
  };
  return keep_fp32(ops::tensor(op.map({op.common_batch(edges, angles), 3, 3}, DataType::float32, entry)));
}

Tensor invert_matrices(const Tensor& matrices) {
  const Call op("invert_matrices");
  const NodePtr entries = op.batch_of("matrix", matrices, {3, 3});
  const auto entry = [&](Recorder& recorder, const Exprs& at) {
    const auto m = [&](Expr row, Expr column) {
      return recorder.load(entries, {at[0], remainder(row, 3) * 3 + remainder(column, 3)});
    };
    const auto cofactor = [&](Expr r, Expr c) {
      return m(r + 1, c + 1) * m(r + 2, c + 2) - m(r + 1, c + 2) * m(r + 2, c + 1);
    };
    const Expr top = recorder.integer(0);
    const auto term = [&](int c) { return m(top, top + c) * cofactor(top, top + c); };
    const Expr determinant = term(0) + term(1) + term(2);
    return select(call(Op::to_bool, determinant), cofactor(at[2], at[1]) / determinant, 0);
  };
  return keep_fp32(reshape(ops::tensor(op.map({entries->shape[0], 3, 3}, DataType::float32, entry)), matrices.shape()));
}

Tensor transform_points(const Tensor& points, const Tensor& matrices) {
  const Call op("transform_points");
  const NodePtr lists = op.node(vision::point_lists(op, points));
  const NodePtr entries = op.batch_of("matrix", matrices, {3, 3});
  const auto value = [&](Recorder& recorder, const Exprs& at) {
    const auto given = [&](Expr which) { return recorder.broadcast(lists, {at[0], at[1], which}); };
    const auto row = [&](Expr which) {
      const auto m = [&](int column) { return recorder.broadcast(entries, {at[0], which * 3 + column}); };
      return m(0) * given(recorder.integer(0)) + m(1) * given(recorder.integer(1)) + m(2);
    };
    return select(at[2] < 2, row(min(at[2], 1)) / row(recorder.integer(2)), given(at[2]));
  };
  const ops::Sizes sizes{op.common_batch(lists, entries), lists->shape[1], lists->shape[2]};
  return keep_fp32(ops::tensor(op.map(sizes, DataType::float32, value)));
}

}  // namespace gltensor
