// Between floats and the integers that stand for them. Both go by way of the distance from the zero point, in steps,
// which is a whole float. A dequantise takes that from the quantise before it, so the integers need never be made.
#include <algorithm>

#include "gltensor/runtime/elementwise.h"
#include "graph/fold.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;
using Function = std::function<Expr(const Exprs&)>;

/// A node whose inputs are `nodes`, in order, unless they are empty or one is there twice.
std::shared_ptr<graph::Node> combined(const Call& op, const std::vector<NodePtr>& nodes, DataType type,
                                      const Function& function) {
  std::vector<Shape> shapes;
  shapes.reserve(nodes.size());
  for (const NodePtr& node : nodes) shapes.push_back(node->shape);
  return graph::map({op.name(), op.broadcast(shapes), type}, [&](Recorder& recorder, const Exprs& at) {
    Exprs values;
    for (const NodePtr& node : nodes) values.push_back(recorder.broadcast(node, at));
    return graph::as_type(function(values), type);
  });
}

Tensor with_meaning(const std::shared_ptr<graph::Node>& node, graph::Node::Meaning meaning) {
  if (node->inputs.size() == 2 && node->inputs[0]->shape == node->shape) node->meaning = std::move(meaning);
  return tensor(node);
}

bool are_same(const NodePtr& a, const NodePtr& b) {
  if (a == b) return true;
  if (!a->is_constant() || !b->is_constant() || a->type != b->type) return false;
  const bool line_up = a->shape == b->shape || (a->shape.elements() == 1 && b->shape.elements() == 1);
  return line_up && graph::fold(a)->bytes() == graph::fold(b)->bytes();
}

NodePtr steps_of(const Call& op, const NodePtr& x, const NodePtr& zero) {
  if (std::holds_alternative<graph::Quantized>(x->meaning) && zero->shape.rank() <= x->shape.rank() &&
      are_same(x->inputs[1], zero)) {
    return x->inputs[0];
  }
  const auto steps = combined(op, {x, zero}, DataType::float32, [](const Exprs& v) { return v[0] - v[1]; });
  steps->fits_halves = size_of(x->type) == 1;
  steps->keeps_fp32 = !steps->fits_halves;
  return steps;
}

}  // namespace

Tensor quantize(const Tensor& x, const Operand& scale, const Tensor& zero_point) {
  const Call op("quantize");
  std::vector<NodePtr> nodes = op.nodes({x, scale}, Accepts::floats);
  const NodePtr zero = nodes.emplace_back(op.node(zero_point));
  if (zero->type != DataType::int8 && zero->type != DataType::uint8 && zero->type != DataType::int16) {
    op.fail(ErrorCode::type_mismatch, "the zero point must be int8, uint8 or int16, but is {} {}", zero->shape,
            zero->type);
  }
  const auto steps = combined(op, nodes, DataType::float32, [&](const Exprs& v) {
    graph::Builder& builder = *v[0].builder;
    const auto bound = [&](Op combine) { return to_float(identity_of(builder, combine, zero->type) - v[2]); };
    const Expr exact = v[0] / v[1];
    const Expr rounded = builder.apply(Op::round_within, {exact, bound(Op::maximum), bound(Op::minimum)});
    // A NaN becomes the integer 0, as it does in a cast. An integer has no -0, which the sum takes away.
    return select(call(Op::is_nan, exact), to_float(-v[2]), rounded + 0);
  });
  steps->fits_halves = size_of(zero->type) == 1;
  steps->keeps_fp32 = !steps->fits_halves;
  return with_meaning(combined(op, {steps, zero}, zero->type, [](const Exprs& v) { return to_int(v[0]) + v[1]; }),
                      graph::Quantized{});
}

Tensor dequantize(const Tensor& x, const Operand& scale, const Operand& zero_point) {
  const Call op("dequantize");
  const std::vector<NodePtr> nodes = op.nodes({x, zero_point}, Accepts::numbers);
  const NodePtr factor = op.node(tensor(op.node_or_number(scale, DataType::float32)), Accepts::floats);
  const NodePtr steps = steps_of(op, nodes[0], nodes[1]);
  const bool is_one = factor->type == DataType::float32 && factor->shape.rank() == 0 && factor->is_constant() &&
                      graph::fold(factor)->get(0) == from_float(1);
  if (is_one) return tensor(steps);
  return with_meaning(combined(op, {steps, factor}, factor->type, [](const Exprs& v) { return v[0] * v[1]; }),
                      graph::Dequantized{});
}

}  // namespace gltensor
