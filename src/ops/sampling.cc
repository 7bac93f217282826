#include "ops/sampling.h"

#include <algorithm>

namespace gltensor {
namespace ops {
namespace {

AxisTaps taps_around(Expr position, int axis, std::int64_t size, const SampleOptions& options) {
  constexpr double kCubicA = -0.75;
  // Far outside any tensor, and far inside the range of an int.
  constexpr std::int64_t kFar = Shape::kMaxElements;
  const bool nearest = options.interpolation == Interpolation::nearest;
  const Expr bounded = clamp(position, -kFar, kFar);
  const Expr whole = call(nearest ? Op::round : Op::floor, bounded);
  const Expr t = bounded - whole;
  Exprs weights{like(t, 1)};
  if (options.interpolation == Interpolation::linear) weights = {1 - t, t};
  if (options.interpolation == Interpolation::cubic) {
    weights = {cubic_far(t + 1, kCubicA), cubic_near(t, kCubicA), cubic_near(1 - t, kCubicA),
               cubic_far(2 - t, kCubicA)};
  }
  AxisTaps taps{axis};
  const Expr first = clamp(to_int(whole), -kFar, kFar) - (count_of(weights) - 1) / 2;
  for (int i = 0; i < count_of(weights); ++i) {
    taps.indices.push_back(bordered(first + i, size, options.border));
    if (options.border == Border::constant) {
      taps.weights.push_back(select(in_range(first + i, size), weights[i], 0));
    } else if (!nearest) {
      taps.weights.push_back(weights[i]);
    }
  }
  return taps;
}

}  // namespace

Expr weighted_sum(Recorder& recorder, const NodePtr& x, Exprs at, std::span<const AxisTaps> axes) {
  if (axes.empty()) return recorder.load(x, at);
  const AxisTaps& taps = axes.front();
  Expr total;
  for (std::size_t i = 0; i < taps.indices.size(); ++i) {
    at[taps.axis] = taps.indices[i];
    Expr term = weighted_sum(recorder, x, at, axes.subspan(1));
    if (!taps.weights.empty()) term = select(call(Op::to_bool, taps.weights[i]), to_float(term) * taps.weights[i], 0);
    total = i == 0 ? term : total + term;
  }
  return total;
}

Expr sample(Recorder& recorder, const NodePtr& x, const Exprs& at, const Exprs& positions,
            const SampleOptions& options) {
  if (x->shape.elements() == 0) return recorder.number(Kind::floating, 0);
  std::vector<AxisTaps> axes;
  for (int axis = count_of(at) - count_of(positions); const Expr& position : positions) {
    axes.push_back(taps_around(position, axis, x->shape[axis], options));
    ++axis;
  }
  return weighted_sum(recorder, x, at, axes);
}

}  // namespace ops

Tensor grid_sample(const Tensor& x, const Tensor& grid, const GridSampleOptions& options) {
  using namespace ops;
  const Call op("grid_sample");
  const NodePtr image = op.node(x, Accepts::floats, 3, 5);
  const NodePtr points = op.node(grid, Accepts::floats);
  const int axes = image->shape.rank() - 2;
  if (points->shape.rank() != axes + 2 || points->shape[0] != image->shape[0] || points->shape[-1] != axes) {
    op.fail(ErrorCode::shape_mismatch, "the grid {} does not fit {}; it must be [N, ..., {}]", points->shape,
            image->shape, axes);
  }
  Sizes sizes(points->shape.begin(), points->shape.end() - 1);
  sizes.insert(sizes.begin() + 1, image->shape[1]);
  return tensor(op.map(sizes, image->type, [&](Recorder& recorder, const Exprs& at) {
    Exprs positions;
    for (int axis = 0; axis < axes; ++axis) {
      Exprs point = at;
      point.erase(point.begin() + 1);
      point.push_back(recorder.integer(axes - 1 - axis));
      const auto last = static_cast<double>(image->shape[2 + axis] - 1);
      positions.push_back(recorder.load(points, point) * ((options.align_corners ? last : last + 1) / 2) + last / 2);
    }
    return sample(recorder, image, at, positions, {options.interpolation, options.border});
  }));
}

}  // namespace gltensor
