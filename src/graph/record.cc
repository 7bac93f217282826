#include "graph/record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/format.h"
#include "core/integers.h"
#include "graph/pieces.h"

namespace gltensor::graph {
namespace {

// Far below llvmpipe's cap of 65,535 loop steps, and short enough for a float32 sum to stay accurate.
constexpr std::int64_t kLongestLoop = 4096;
constexpr double kMostSteps = 0x1p44;

/// The compiler may split a loop further. A few results take short pieces at once, which spares them a third pass.
std::int64_t pieces_for(std::int64_t results, double steps) {
  constexpr std::int64_t kFewResults = 4096;
  const double length = results < kFewResults ? std::min<double>(std::sqrt(steps), kLongestLoop) : kLongestLoop;
  return static_cast<std::int64_t>(std::ceil(steps / length));
}

}  // namespace

Node::Node(std::string_view name, const Shape& shape, DataType type, Primitive primitive, std::vector<NodePtr> inputs)
    : Node(&runtime::evaluator(), name, shape, type, std::move(primitive), std::move(inputs)) {}

std::shared_ptr<Node> map(const Result& result, const Element& element, Map::Form form) {
  if (result.shape.elements() == 0) {
    return std::make_shared<Node>(result.name, result.shape, result.type,
                                  Data{std::make_shared<Values>(result.type, 0)});
  }
  Recorder recorder;
  const TermId value = element(recorder, recorder.variables(span_of(result.shape))).id;
  auto node = std::make_shared<Node>(result.name, result.shape, result.type, Map{recorder.take(), value, form},
                                     recorder.sources());
  node->keeps_fp32 = result.keeps_fp32;
  return node;
}

std::shared_ptr<Node> reduce(const Result& result, const Combiner& combine, const Sizes& loops, const LoopBody& body,
                             Blocking blocking) {
  const auto steps = product_of<double>(loops);
  const std::int64_t results = result.shape.elements();
  if (steps <= 1 || results == 0) {
    return map(result, [&](Recorder& recorder, const Exprs& at) {
      if (steps == 0) return member_at(at, combine.empty(recorder, result.type));
      return as_type(body(recorder, at, Exprs(loops.size(), recorder.integer(0))), result.type);
    });
  }
  if (steps * static_cast<double>(results) > kMostSteps) {
    fail(ErrorCode::limit_exceeded, "{}: {} results of {} steps each are past the limit of {} steps", result.name,
         results, steps, kMostSteps);
  }
  if (steps > kLongestLoop) return reduce_in_pieces(result, combine, loops, body, blocking, pieces_for(results, steps));
  Recorder recorder;
  const Exprs at = recorder.variables(span_of(result.shape));
  const TermId value = body(recorder, at, recorder.variables(loops, Reduce::kFirstLoopVariable)).id;
  auto node = std::make_shared<Node>(result.name, result.shape, result.type,
                                     Reduce{recorder.take(), value, combine, loops, blocking}, recorder.sources());
  node->keeps_fp32 = result.keeps_fp32;
  node->signature = result.signature.empty()
                        ? text("{} {} {} over {}", result.name, result.type, result.shape, join(loops, "x"))
                        : result.signature;
  return node;
}

std::shared_ptr<Node> copy_of(const NodePtr& source, Map::Form form) {
  const auto element = [&](Recorder& recorder, const Exprs& at) { return recorder.load(source, at); };
  return map({"copy", source->shape, source->type, source->keeps_fp32}, element, form);
}

std::shared_ptr<Node> with_bias(std::string_view name, const NodePtr& x, const NodePtr& bias) {
  const auto sum = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(x, at);
    return value + recorder.load(bias, {at[1]});
  };
  return map({name, x->shape, x->type}, sum, Map::Form::bias);
}

Expr root_at(const Node& node, Recorder& recorder, const Exprs& at, const Exprs& counters) {
  return Rewriter(node.formula(), recorder, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
    const Term& term = node.formula()[id];
    if (term.op == Op::load) return recorder.load(node.inputs[term.value], rewriter.operands(id));
    return term.op == Op::variable ? std::optional(value_of_variable(term, at, counters)) : std::nullopt;
  })(node.root());
}

Expr masked(Expr inside, Expr value, Expr empty, const Combiner& combine) {
  if (!combine.is(Op::add) || value.term().op != Op::multiply) return select(inside, value, empty);
  // Both factors, since either may be NaN outside.
  const std::vector<TermId> factors = value.term().operands;
  const Expr left = select(inside, Expr{value.builder, factors[0]}, empty);
  return left * select(inside, Expr{value.builder, factors[1]}, empty);
}

Expr as_type(Expr value, DataType type) {
  switch (type) {
    case DataType::float32:
    case DataType::float16: return to_float(value);
    case DataType::int32: return call(Op::wrap_int32, to_int(value));
    case DataType::int64: return to_int(value);
    case DataType::int16: return call(Op::wrap_int16, to_int(value));
    case DataType::int8: return call(Op::wrap_int8, to_int(value));
    case DataType::uint8: return call(Op::wrap_uint8, to_int(value));
    case DataType::boolean: break;
  }
  return call(Op::to_bool, value);
}

}  // namespace gltensor::graph
