// The rule that takes the scales of quantised operands out of a sum of products.
#include "graph/record.h"
#include "graph/rewrite.h"

namespace gltensor::graph {
namespace {

/// The load that a factor of a product is, apart from its padding with zeros.
const Term* load_in(const Formula& formula, TermId factor) {
  const Term& term = formula[factor];
  if (term.op == Op::select && formula[term.operands[2]].op == Op::literal && formula[term.operands[2]].value == 0)
    return load_in(formula, term.operands[1]);
  return term.op == Op::load ? &term : nullptr;
}

/// Whether a load is of dequantised values whose scale stays the same all through the loops.
bool has_one_scale(const Node& node, const Term& load) {
  const Node& source = *node.inputs[load.value];
  if (!std::holds_alternative<Dequantized>(source.meaning) || source.type != DataType::float32) return false;
  const Shape& scales = source.inputs[1]->shape;
  for (int axis = 1; axis <= scales.rank(); ++axis) {
    const Term& coordinate = node.formula()[load.operands[load.operands.size() - axis]];
    if (scales[-axis] > 1 && coordinate.variables >> Reduce::kFirstLoopVariable != 0) return false;
  }
  return true;
}

}  // namespace

NodePtr scale_after_sum(const Node& node) {
  const auto* reduce = node.as<Reduce>();
  if (!reduce || !reduce->combine.is(Op::add) || node.inputs.size() != 2) return nullptr;
  const Formula& formula = reduce->formula;
  if (formula[reduce->body].op != Op::multiply) return nullptr;
  const Term* left = load_in(formula, formula[reduce->body].operands[0]);
  const Term* right = load_in(formula, formula[reduce->body].operands[1]);
  if (!left || !right || left->value == right->value) return nullptr;

  std::vector<const Term*> scaled;
  std::vector<NodePtr> inputs = node.inputs;
  for (const Term* load : {left, right}) {
    if (!has_one_scale(node, *load)) continue;
    scaled.push_back(load);
    inputs[load->value] = inputs[load->value]->inputs[0];
  }
  if (scaled.empty()) return nullptr;
  const NodePtr sums = node.with_inputs(std::move(inputs));
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    Expr value = recorder.load(sums, at);
    // The coordinates along which a scale does not vary are ignored, so any counters will do.
    Rewriter at_start(formula, recorder, [&](TermId id, Rewriter& /*rewriter*/) -> std::optional<Expr> {
      if (formula[id].op != Op::variable) return std::nullopt;
      return value_of_variable(formula[id], at, Exprs(reduce->loops.size(), recorder.integer(0)));
    });
    for (const Term* load : scaled) {
      Exprs place;
      for (const TermId coordinate : load->operands) place.push_back(at_start(coordinate));
      value = value * recorder.broadcast(node.inputs[load->value]->inputs[1], place);
    }
    return value;
  };
  const auto result = map({node.name, node.shape, node.type, node.keeps_fp32}, element);
  result->stand_in_for(node);
  return result;
}

}  // namespace gltensor::graph
