#include "ops/pyramid.h"

#include <algorithm>
#include <utility>

namespace gltensor::ops {
namespace {

/// Four taps of a tent around `position`, where element `i` lies at `i`. The first is at `first`.
struct Tent {
  Tent(Expr position, Expr reach) {
    constexpr std::int64_t kFar = Shape::kMaxElements;
    const Expr bounded = clamp(position, -kFar, kFar);
    const Expr whole = call(Op::floor, bounded);
    first = clamp(to_int(whole), -kFar, kFar) - 1;
    for (int i = 0; i < 4; ++i) weights.push_back(max(reach - call(Op::abs, bounded - whole - (i - 1)), 0));
    const Expr share = 1 / (weights[0] + weights[1] + weights[2] + weights[3]);
    for (Expr& weight : weights) weight = weight * share;
  }

  Expr first;
  Exprs weights;
};

}  // namespace

NodePtr shrunk(const Call& op, NodePtr image, std::int64_t factor) {
  // With more taps in a pass, the steps that make a frame could no longer join the first, and the frame would be
  // stored.
  for (std::int64_t step = 0; factor > 1; factor /= step) {
    step = std::min<std::int64_t>(factor, 4);
    const Shape shape = image->shape;
    const auto mean = [&](Recorder& recorder, const Exprs& at) {
      std::array<AxisTaps, 2> axes{{{2}, {3}}};
      for (AxisTaps& taps : axes) {
        for (int i = 0; i < step; ++i) taps.indices.push_back(min(at[taps.axis] * step + i, shape[taps.axis] - 1));
      }
      return weighted_sum(recorder, image, at, axes) * (1.0 / static_cast<double>(step * step));
    };
    const Shape smaller{shape[0], shape[1], ceil_div(shape[2], step), ceil_div(shape[3], step)};
    const auto node = graph::map({op.name(), smaller, image->type}, mean, Form::stored);
    // A pixel's channels share their fetches, and neighbouring pixels share none.
    if (auto* map = std::get_if<graph::Map>(&node->primitive); map && shape[1] > 1) map->blocking.lanes = 1;
    image = node;
  }
  return image;
}

NodePtr enlarged(const Call& op, const NodePtr& image, std::int64_t factor, const Shape& whole) {
  if (factor == 1) return image;
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    // Between the pixels on both sides along `axis`, of which `value_at` gives one.
    const auto between = [&](int axis, const auto& value_at) {
      const Expr shifted = at[axis] + factor / 2;
      const Expr after = quotient(shifted, factor);
      const Expr first = value_at(max(after - 1, 0));
      const Expr share = (to_float(remainder(shifted, factor)) + 0.5) * (1.0 / static_cast<double>(factor));
      return first + (value_at(min(after, image->shape[axis] - 1)) - first) * share;
    };
    return between(2, [&](Expr row) {
      return between(3, [&](Expr column) { return recorder.load(image, {at[0], at[1], row, column}); });
    });
  };
  return op.map({image->shape[0], image->shape[1], whole[2], whole[3]}, image->type, element, Form::image);
}

Pyramid::Pyramid(const Call& op, NodePtr image, std::int64_t longest_span) : image_(std::move(image)) {
  levels_.push_back({{image_->shape[2], image_->shape[3]}, 0});
  std::vector<Tensor> parts;
  NodePtr level = image_;
  for (std::int64_t left = 0; longest_span >= 2; longest_span /= 2, left += level->shape[3]) {
    level = shrunk(op, level, 2);
    levels_.push_back({{level->shape[2], level->shape[3]}, left});
    parts.push_back(pad(tensor(level), 0, {0, 0, levels_[1].size[0] - level->shape[2], 0}));
  }
  if (parts.size() == 1) atlas_ = level;
  if (parts.size() > 1) atlas_ = graph::copy_of(op.node(concat(parts, 3)), Form::stored);
}

Expr Pyramid::sample(Recorder& recorder, const Exprs& at, const std::array<Span, 2>& spans, Border border) const {
  const Expr longest = max(spans[0].length, spans[1].length);
  const auto at_level = [&](int lowest, const auto& value_at) {
    Expr value = value_at(lowest);
    for (int i = lowest + 1; i < count_of(levels_); ++i) value = select(longest >= (1 << i), value_at(i), value);
    return value;
  };
  const Expr scale = at_level(0, [&](int i) { return recorder.number(Kind::floating, 1.0 / (1 << i)); });

  std::array<AxisTaps, 2> in_image{{{2}, {3}}};
  std::array<AxisTaps, 2> in_atlas = in_image;
  for (int axis = 0; axis < 2; ++axis) {
    const Tent tent(spans[axis].centre * scale - 0.5, clamp(spans[axis].length * scale, 1, 2));
    const Expr size = at_level(0, [&](int i) { return recorder.integer(levels_[i].size[axis]); });
    for (int tap = 0; tap < count_of(tent.weights); ++tap) {
      const Expr index = tent.first + tap;
      const auto index_at = [&](int i) {
        const std::int64_t length = levels_[i].size[axis];
        return clamp(bordered(index, length, border), 0, length - 1) + (axis == 1 ? levels_[i].left : 0);
      };
      in_image[axis].indices.push_back(index_at(0));
      if (atlas_) in_atlas[axis].indices.push_back(at_level(1, index_at));
      in_image[axis].weights.push_back(
          border == Border::constant ? select(index >= 0 && index < size, tent.weights[tap], 0) : tent.weights[tap]);
    }
    in_atlas[axis].weights = in_image[axis].weights;
  }
  const Expr fine = weighted_sum(recorder, image_, at, in_image);
  return atlas_ ? select(longest >= 2, weighted_sum(recorder, atlas_, at, in_atlas), fine) : fine;
}

}  // namespace gltensor::ops
