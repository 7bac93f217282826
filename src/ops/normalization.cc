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
  const graph::Result statistic{op.name(), {shape[0], groups}, DataType::float32, true};
  const std::int64_t count = shape.elements() / statistic.shape.elements();
  const auto average = [&](const std::function<Expr(Recorder&, Expr, const Exprs&)>& summand, const auto& then) {
    const NodePtr sum =
        graph::reduce(statistic, Op::add, loops, [&](Recorder& recorder, const Exprs& at, Exprs counters) {
          counters[0] = at[1] * loops[0] + counters[0];
          counters.insert(counters.begin(), at[0]);
          return summand(recorder, recorder.load(x, counters), at);
        });
    return graph::map(statistic,
                      [&](Recorder& recorder, const Exprs& at) { return then(recorder.load(sum, at) / count); });
  };
  const NodePtr centre =
      average([](Recorder& /*recorder*/, Expr value, const Exprs& /*at*/) { return value; }, std::identity());
  const NodePtr factor = average(
      [&](Recorder& recorder, Expr value, const Exprs& at) {
        const Expr distance = value - recorder.load(centre, at);
        return distance * distance;
      },
      [&](Expr variance) { return inverse_deviation(variance, epsilon); });
  return tensor(op.map(sizes_of(shape), x->type, [&](Recorder& recorder, const Exprs& at) {
    const Exprs group{at[0], quotient(at[1], loops[0])};
    const Expr standard = (recorder.load(x, at) - recorder.load(centre, group)) * recorder.load(factor, group);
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
  const NodePtr centre = statistics.mean();
  const NodePtr factor = statistics.derive({statistics.variance(centre)}, DataType::float32,
                                           [&](const Exprs& v) { return inverse_deviation(v[0], epsilon); });
  return tensor(op.map(sizes_of(node->shape), node->type, [&](Recorder& recorder, const Exprs& at) {
    return scaled(recorder, (recorder.load(node, at) - recorder.load(centre, at)) * recorder.load(factor, at), gain,
                  offset, at);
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
