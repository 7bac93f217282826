#include "graph/precision.h"

#include <algorithm>

#include "core/integers.h"
#include "graph/fusion.h"
#include "graph/record.h"

namespace gltensor::graph {
namespace {

/// Whether an error in an operand's last place can change the result wholly.
bool magnifies_errors(Op op) {
  switch (op) {
    case Op::load:  // its operands are coordinates
    case Op::to_int:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::round_within:
    case Op::round_to_half:  // which overflows
    case Op::mod:
    case Op::fmod:
    case Op::equal:
    case Op::sin:
    case Op::cos:
    case Op::tan: return true;
    default: return false;
  }
}

/// Whether a window slides over one channel. What such a filter lets through may be smaller than its input's rounding.
bool filters_a_signal(const Node& node) {
  const Formula& formula = node.formula();
  const auto slides = [&](TermId coordinate) {
    return (formula[coordinate].variables & kLoopVariables) != 0 &&
           (formula[coordinate].variables & kOutputVariables) != 0;
  };
  return std::any_of(formula.terms.begin(), formula.terms.end(), [&](const Term& term) {
    return term.op == Op::load && term.operands.size() >= 3 && node.inputs[term.value]->shape[1] == 1 &&
           slides(term.operands.back());
  });
}

/// The roundings of a long weighted sum's operands average out. A short one may be a matrix applied to points.
bool is_weighted_layer(const Node& node) {
  constexpr std::int64_t kLongestTransform = 16;
  const auto* reduce = node.as<Reduce>();
  return reduce && reduce->combine.is(Op::add) && node.inputs.size() > 1 &&
         product_of(reduce->loops) > kLongestTransform && !filters_a_signal(node);
}

void add_exact_inputs(const Node& node, bool is_exact, std::unordered_set<const Node*>& exact) {
  const Formula& formula = node.formula();
  const std::vector<TermId> order = formula.reachable({node.root()});
  std::vector<bool> matters(formula.terms.size());
  matters[node.root()] = is_exact && !is_weighted_layer(node);
  std::for_each(order.rbegin(), order.rend(), [&](TermId id) {
    const Term& term = formula[id];
    if (matters[id] && term.op == Op::load) exact.insert(node.inputs[term.value].get());
    if (!matters[id] && !magnifies_errors(term.op)) return;
    for (const TermId operand : term.operands) matters[operand] = true;
  });
}

}  // namespace

std::unordered_set<const Node*> needing_fp32(const std::vector<NodePtr>& outputs, bool hoist) {
  const auto inputs_of = [&](const Node& node) { return is_leaf(node, hoist) ? std::vector<NodePtr>() : node.inputs; };
  const std::vector<NodePtr> order = sorted(outputs, inputs_of);
  std::unordered_set<const Node*> exact;
  std::for_each(order.rbegin(), order.rend(), [&](const NodePtr& node) {
    if (kind_of(node->type) == Kind::integer || node->is(Map::Form::exact)) exact.insert(node.get());
    if (!is_leaf(*node, hoist) && !node->as<UserFilter>()) add_exact_inputs(*node, exact.count(node.get()) != 0, exact);
  });
  return exact;
}

NodePtr kept_in_fp32(const NodePtr& source) {
  return source->type == DataType::float32 ? copy_of(source, Map::Form::exact) : source;
}

}  // namespace gltensor::graph
