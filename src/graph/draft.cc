#include "graph/draft.h"

#include <algorithm>
#include <utility>

#include "core/integers.h"
#include "graph/fold.h"
#include "graph/shader_size.h"

namespace gltensor::graph {
namespace {

bool is_scalar_constant(const Node& node) { return node.is_constant() && node.shape.elements() == 1; }

/// The axis of the stage's output that a reduction's `axis` has become, or -1.
int follow_axis(int axis, const Exprs& at) {
  return axis >= 0 && at[axis].term().op == Op::variable ? static_cast<int>(at[axis].term().value) : -1;
}

Blocking followed(Blocking blocking, const Exprs& at) {
  return {follow_axis(blocking.lanes, at), follow_axis(blocking.planes, at), blocking.is_dense, blocking.pixels};
}

}  // namespace

Draft::Draft(const NodePtr& output, Stop stop)
    : stage_{.output = output, .keeps_fp32 = output->keeps_fp32, .stop = stop} {
  stage_.result = recorder_.load(output, recorder_.variables(span_of(output->shape))).id;
  open_[output.get()] = {stage_.result};
}

bool Draft::loads_in_loop(const Node& node) const {
  const auto is_in_loop = [&](TermId id) { return (recorder_.formula()[id].variables & kLoopVariables) != 0; };
  return std::any_of(loads(node).begin(), loads(node).end(), is_in_loop);
}

std::int64_t Draft::places(const Node& node) const {
  const auto* reduce = node.as<Reduce>();
  if (!reduce || !reduce->combine.is_tuple()) return std::ssize(loads(node));
  std::set<std::vector<TermId>> found;
  for (const TermId id : loads(node)) {
    const std::vector<TermId>& at = recorder_.formula()[id].operands;
    found.emplace(at.begin() + 1, at.end());
  }
  return std::ssize(found);
}

bool Draft::keeps_blocking(const Node& node, Blocking blocking) const {
  const Formula& formula = recorder_.formula();
  const std::vector<TermId>& at = formula[*loads(node).begin()].operands;
  const auto keeps = [&](int axis) { return node.shape[axis] == 1 || formula[at[axis]].op == Op::variable; };
  // With an axis fewer it may be a picture, whose layout is fixed.
  return output()->shape.rank() >= node.shape.rank() && keeps(blocking.lanes) && keeps(blocking.planes);
}

std::ptrdiff_t Draft::sources_with(const std::vector<NodePtr>& inputs) const {
  const auto is_new = [&](const NodePtr& input) {
    return !is_scalar_constant(*input) && open_.count(input.get()) == 0;
  };
  return count_of(open_) - 1 + std::count_if(inputs.begin(), inputs.end(), is_new);
}

bool Draft::has_room(const Node& node) const {
  const Formula& own = recorder_.formula();
  const Formula& added = node.formula();
  const std::ptrdiff_t copies = places(node);
  const auto is_fetch = [&](const Term& term) {
    return term.op == Op::load && !is_scalar_constant(*node.inputs[term.value]);
  };
  const std::ptrdiff_t fetches = std::count_if(added.terms.begin(), added.terms.end(), is_fetch);
  std::ptrdiff_t all_fetches = (fetches - 1) * copies;
  for (const auto& source : open_) all_fetches += std::ssize(source.second);
  return ShaderSize{std::ssize(own.terms) + std::ssize(added.terms) * copies,
                    cost_ + added.cost(node.root()) * static_cast<double>(copies), numbers_in(own),
                    fetches <= 1 ? 0 : all_fetches, has_image_steps_ || node.is(Map::Form::image)}
      .fits();
}

Expr Draft::load(const NodePtr& source, const Exprs& at) {
  if (is_scalar_constant(*source)) return recorder_.literal(kind_of(source->type), fold(source)->get(0));
  const Expr value = recorder_.load(source, at);
  if (value.known()) return value;
  const auto [loads, is_new] = open_.try_emplace(source.get());
  loads->second.insert(value.id);
  if (is_new) new_sources_.push_back(source.get());
  return value;
}

Expr Draft::substitute(const Node& node, TermId root, const Exprs& at) {
  const Formula& formula = node.formula();
  cost_ += formula.cost(root);
  return Rewriter(formula, recorder_, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
    const Term& term = formula[id];
    if (term.op == Op::load) return load(node.inputs[term.value], rewriter.operands(id));
    if (term.op == Op::variable && term.value < Reduce::kFirstLoopVariable) return at[term.value];
    return std::nullopt;
  })(root);
}

Expr Draft::expand(const Node& node, const Exprs& at) {
  if (node.as<Reduce>()) return take_loop(node, at);
  if (!stage_.loop && node.blocking().lanes >= 0) stage_.blocking = followed(node.blocking(), at);
  return substitute(node, node.root(), at);
}

// Each load of a tuple comes here, and finds the same loop.
Expr Draft::take_loop(const Node& node, Exprs at) {
  const Reduce& reduce = *node.as<Reduce>();
  Stage::Loop& loop = stage_.loop.emplace(Stage::Loop{{}, reduce.combine, reduce.loops, node.type});
  stage_.blocking = followed(reduce.blocking, at);
  stage_.signature = node.signature;
  stage_.keeps_fp32 = stage_.keeps_fp32 || node.keeps_fp32;
  State totals;
  for (int i = 0; i < reduce.combine.members(); ++i)
    totals.push_back(as_type(recorder_.accumulator(kind_of(node.type), i), node.type));
  const Expr total = member_at(at, totals);

  std::uint32_t variables = 0;
  for (int i = 0; i < reduce.combine.members(); ++i) {
    if (reduce.combine.is_tuple()) at[0] = recorder_.integer(i);
    variables |= recorder_.formula()[loop.bodies.emplace_back(substitute(node, reduce.body, at).id)].variables;
  }
  // Results that differ only in what they make of the members share one loop.
  if (const Shape& shape = output()->shape; totals.size() > 1 && shape.rank() > 0 && shape[0] > 1 && !(variables & 1))
    stage_.blocking = {.planes = 0, .pixels = static_cast<int>(shape[0])};
  if (!reduce.shortcut) return total;
  const Expr fails = substitute(node, reduce.shortcut->fails, at);
  loop.needed = fails.id;
  const double cost = cost_;  // the value is part of its own test
  const Expr value = substitute(node, reduce.shortcut->value, at);
  cost_ = cost;
  return select(fails, total, value);
}

std::vector<const Node*> Draft::absorb(const NodePtr& node) {
  stage_.nodes.push_back(node.get());
  has_image_steps_ = has_image_steps_ || node->is(Map::Form::image);
  const auto replaced = open_.extract(node.get());
  for (const TermId id : replaced.mapped()) {
    Exprs at;
    for (const TermId operand : recorder_.formula()[id].operands) at.push_back({&recorder_, operand});
    replacements_[id] = expand(*node, at).id;
  }
  return std::exchange(new_sources_, {});
}

Stage Draft::finish() {
  stage_.sources = recorder_.sources();
  stage_.formula = recorder_.take();
  std::reverse(stage_.nodes.begin(), stage_.nodes.end());
  return stage_.rewritten([&](TermId id, Rewriter& rewriter, Recorder& /*recorder*/) {
    const auto replacement = replacements_.find(id);
    return replacement == replacements_.end() ? std::nullopt : std::optional(rewriter(replacement->second));
  });
}

}  // namespace gltensor::graph
