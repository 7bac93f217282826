#include "gltensor/runtime/normalization.h"

#include <algorithm>
#include <numeric>

#include "ops/statistics.h"

namespace gltensor {
namespace {

using namespace ops;

/// `value * scale + bias`, where either may be null.
Expr scaled(Recorder& recorder, Expr value, const NodePtr& scale, const NodePtr& bias, const Exprs& at) {
  if (scale) value = value * recorder.broadcast(scale, at);
  return bias ? value + recorder.broadcast(bias, at) : value;
}

Expr inverse_deviation(Expr variance, float epsilon) { return 1 / call(Op::sqrt, variance + epsilon); }

/// From `moments`, the mean and what a distance from it is multiplied by.
NodePtr centres_and_factors(const NodePtr& moments, std::int64_t count, float epsilon) {
  return map_members(moments, 2, [&](const State& found) {
    return State{found[1], inverse_deviation(found[2] / count, epsilon)};
  });
}

Tensor normalize_groups(const Call& op, const NodePtr& x, std::int64_t groups, const Tensor& scale, const Tensor& bias,
                        float epsilon) {
  const Shape& shape = x->shape;
  const NodePtr gain = op.per_channel("scale", scale, x, shape[1]);
  const NodePtr offset = op.per_channel("bias", bias, x, shape[1]);
  if (shape.elements() == 0) return tensor(x);
  if (groups < 1 || shape[1] % groups != 0)
    op.fail(ErrorCode::shape_mismatch, "{} groups do not divide the channels of {}", groups, shape);

  Sizes loops(shape.begin() + 1, shape.end());
  loops[0] /= groups;
  const auto element = [&](Recorder& recorder, const Exprs& at, Exprs counters) {
    counters[0] = at[2] * loops[0] + counters[0];
    counters.insert(counters.begin(), at[1]);
    return member_at(at, moments_of(recorder.load(x, counters)));
  };
  const NodePtr found = graph::reduce({op.name(), op.shape({3, shape[0], groups}), DataType::float32, true},
                                      graph::Combiner(moments()), loops, element);
  const NodePtr statistics = centres_and_factors(found, product_of(loops), epsilon);
  return tensor(op.map(sizes_of(shape), x->type, [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(x, at);
    const State group = load_members(recorder, statistics, {at[0], quotient(at[1], loops[0])});
    const Expr standard = (value - group[0]) * group[1];
    return scaled(recorder, standard, gain, offset, {at[1]});
  }));
}

}  // namespace

Tensor batch_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, const Tensor& mean, const Tensor& variance,
                  float epsilon) {
  const Call op("batch_norm");
  const NodePtr node = op.node(x, Accepts::floats, 2);
  const std::int64_t channels = node->shape[1];
  const NodePtr gain = op.per_channel("scale", scale, node, channels);
  const NodePtr offset = op.per_channel("bias", bias, node, channels);
  const NodePtr centre = op.per_channel("mean", tensor(op.node(mean)), node, channels);
  const NodePtr spread = op.per_channel("variance", tensor(op.node(variance)), node, channels);

  const graph::Result parameter{op.name(), {channels}, DataType::float32, true};
  const NodePtr factor = graph::map(parameter, [&](Recorder& recorder, const Exprs& at) {
    return scaled(recorder, inverse_deviation(recorder.load(spread, at), epsilon), gain, nullptr, at);
  });
  // With the mean taken off first, which is exact where it is large and the values are close to it.
  const auto result = graph::map({op.name(), node->shape, node->type}, [&](Recorder& recorder, const Exprs& at) {
    return scaled(recorder, recorder.load(node, at) - recorder.load(centre, {at[1]}), factor, offset, {at[1]});
  });
  if (result->as<graph::Map>()) {
    const auto number = [&](const NodePtr& input) { return result->number_of(input).value_or(0); };
    result->meaning = graph::BatchNorm{number(node), number(centre), number(factor), result->number_of(offset)};
  }
  return tensor(result);
}

Tensor group_norm(const Tensor& x, std::int64_t groups, const Tensor& scale, const Tensor& bias, float epsilon) {
  const Call op("group_norm");
  return normalize_groups(op, op.node(x, Accepts::floats, 2), groups, scale, bias, epsilon);
}

Tensor instance_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, float epsilon) {
  const Call op("instance_norm");
  const NodePtr node = op.node(x, Accepts::floats, 2);
  return normalize_groups(op, node, node->shape[1], scale, bias, epsilon);
}

Tensor layer_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, int axis, float epsilon) {
  const Call op("layer_norm");
  const NodePtr node = op.node(x, Accepts::floats);
  const auto parameter = [&](const Tensor& given) -> NodePtr {
    if (!given) return nullptr;
    NodePtr found = op.node(given);
    op.require_same_type(node, found);
    if (op.broadcast({node->shape, found->shape}) != node->shape) {
      op.fail(ErrorCode::shape_mismatch, "{} does not broadcast to {}", found->shape, node->shape);
    }
    return found;
  };
  const NodePtr gain = parameter(scale);
  const NodePtr offset = parameter(bias);
  Sizes axes(node->shape.rank() - op.axis(axis, node->shape));
  std::iota(axes.begin(), axes.end(), -count_of(axes));
  const Statistics statistics(op, node, axes);
  const NodePtr found = statistics.accumulate(moments(), DataType::float32,
                                              [](Expr value, const Exprs& /*at*/) { return moments_of(value); });
  const NodePtr rows = centres_and_factors(found, statistics.count(), epsilon);
  return tensor(op.map(sizes_of(node->shape), node->type, [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(node, at);
    const State row = statistics.members(recorder, rows, at);
    return scaled(recorder, (value - row[0]) * row[1], gain, offset, at);
  }));
}

Tensor local_response_norm(const Tensor& x, std::int64_t size, const LrnOptions& options) {
  const Call op("local_response_norm");
  const NodePtr node = op.node(x, Accepts::floats, 2);
  const auto square = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
    at[1] = at[1] + counters[0] - (size - 1) / 2;
    const Expr value = recorder.load(node, at);
    return select(in_range(at[1], node->shape[1]), value * value, 0);
  };
  const NodePtr squares = graph::reduce({op.name(), node->shape, DataType::float32, true}, Op::add,
                                        op.per_axis("size", size, 1, 1), square);
  return op.elementwise({node, squares}, node->type, [&](const Exprs& v) {
    return v[0] * call(Op::pow, v[1] * (options.alpha / static_cast<double>(size)) + options.bias, -options.beta);
  });
}

}  // namespace gltensor
