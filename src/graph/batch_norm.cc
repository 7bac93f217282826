// The rule that folds a batch norm away.
#include "graph/fold.h"
#include "graph/record.h"
#include "graph/rewrite.h"

namespace gltensor::graph {
namespace {

/// A list as a constant if the host has what it is made from, so that preparing it takes no pass.
NodePtr on_host_if_possible(const NodePtr& list) {
  return !list->is_constant() && is_on_host(*list) ? constant(list->shape, fold(list)) : list;
}

/// `values * factor + offset` for each channel, or with `negated` values. `offset` may be null.
NodePtr affine(const Node& norm, const NodePtr& values, bool negated, const NodePtr& factor, const NodePtr& offset) {
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(values, at);
    const Expr product = (negated ? -value : value) * recorder.load(factor, at);
    return offset ? product + recorder.load(offset, at) : product;
  };
  const auto list = map({norm.name, values->shape, DataType::float32, true}, element);
  list->layer = norm.layer;
  return on_host_if_possible(list);
}

/// They stay with the old weights, so that they too are computed and uploaded only once.
NodePtr scaled_weights(const NodePtr& weights, const NodePtr& factor) {
  const ValuesPtr factors = fold(factor);
  const auto has_them = [&](const ScaledWeights& known) { return known.factors->bytes() == factors->bytes(); };
  if (const auto known = weights->scaled.find(has_them)) return known->weights;
  const NodePtr product = map({"scale", weights->shape, DataType::float32}, [&](Recorder& recorder, const Exprs& at) {
    return recorder.load(weights, at) * recorder.load(factor, {at[0]});
  });
  const ScaledWeights made{factors, constant(weights->shape, fold(product))};
  return weights->scaled.keep(std::make_shared<ScaledWeights>(made))->weights;
}

/// A convolution with its channels scaled, or null if the host lacks its weights.
NodePtr scaled_convolution(const Node& node, std::span<const int> path, const NodePtr& factor) {
  std::vector<NodePtr> inputs = node.inputs;
  NodePtr& next = inputs[path.front()];
  if (path.size() > 1) {
    next = scaled_convolution(*next, path.subspan(1), factor);
  } else {
    next = is_on_host(*next) ? scaled_weights(next, factor) : nullptr;
  }
  return next ? node.with_inputs(std::move(inputs)) : nullptr;
}

}  // namespace

NodePtr fold_batch_norm(const Node& node) {
  const auto* norm = std::get_if<BatchNorm>(&node.meaning);
  if (!norm) return nullptr;
  const NodePtr& x = node.inputs[norm->x];
  const NodePtr factor = on_host_if_possible(node.inputs[norm->factor]);
  if (!factor->is_constant()) return nullptr;

  const bool has_bias = x->is(Map::Form::bias);
  const Node& before = has_bias ? *x->inputs[0] : *x;
  const auto* convolution = std::get_if<Convolution>(&before.meaning);
  const NodePtr scaled = convolution ? scaled_convolution(before, convolution->path_to_weights, factor) : nullptr;
  if (!scaled) {
    std::vector<NodePtr> inputs = node.inputs;
    inputs[norm->factor] = factor;
    return inputs == node.inputs ? nullptr : node.with_inputs(std::move(inputs));
  }
  const NodePtr offset = norm->offset ? node.inputs[*norm->offset] : nullptr;
  const NodePtr shift = affine(node, node.inputs[norm->centre], true, factor, offset);
  const auto sum = with_bias(node.name, scaled, has_bias ? affine(node, x->inputs[1], false, factor, shift) : shift);
  sum->move_to(node.device);
  sum->layer = node.layer;
  return sum;
}

}  // namespace gltensor::graph
