#include "graph/draft.h"

#include <algorithm>
#include <utility>

#include "core/format.h"
#include "core/integers.h"
#include "graph/fold.h"

namespace gltensor::graph {
namespace {

// Compile time grows faster than a shader does, and some Adreno compilers crash on very long ones.
constexpr std::size_t kMostTerms = 600;
constexpr double kMostCost = 300;
// Each float is a uniform, and llvmpipe takes cubic time in those and in fetches.
constexpr std::ptrdiff_t kMostNumbers = 32;
constexpr std::ptrdiff_t kMostLoads = 96;
// Most of the terms of an image step choose a channel, and fold away in the shader.
constexpr int kImageScale = 4;

bool is_scalar_constant(const Node& node) { return node.is_constant() && node.shape.elements() == 1; }

/// The axis of the stage's output that a reduction's `axis` has become, or -1.
int follow_axis(int axis, const Exprs& at) {
  return axis >= 0 && at[axis].term().op == Op::variable ? static_cast<int>(at[axis].term().value) : -1;
}

std::vector<std::string> layers_of(const std::vector<const Node*>& nodes) {
  std::vector<std::string> layers;
  std::set<const LayerMark*> seen{nullptr};
  for (const Node* node : nodes) {
    if (seen.insert(node->layer.get()).second) layers.push_back(node->layer->label);
  }
  return layers;
}

std::string describe(const std::vector<const Node*>& nodes) {
  constexpr std::size_t kMostNames = 8;
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const Node* node : nodes) names.push_back(node->name);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const std::size_t more = names.size() - std::min(names.size(), kMostNames);
  names.resize(names.size() - more);
  return join(names, " + ") + (more > 0 ? text(" + {} more", more) : "");
}

}  // namespace

Draft::Draft(const NodePtr& output, Stop stop)
    : stage_{.output = output, .keeps_fp32 = output->keeps_fp32, .stop = stop} {
  stage_.result = recorder_.load(output, recorder_.variables(span_of(output->shape))).id;
  open_[output.get()] = {stage_.result};
}

bool Draft::in_loop(TermId id) const {
  return (recorder_.formula()[id].variables & ~kAccumulatorBit) >> Reduce::kFirstLoopVariable != 0;
}

double Draft::evaluations(const Node& node) const {
  double total = 0;
  for (const TermId id : loads(node)) {
    total += in_loop(id) ? loop_evaluations_ : static_cast<double>(output()->shape.elements());
  }
  return total;
}

bool Draft::keeps_blocking(const Node& node) const {
  const Formula& formula = recorder_.formula();
  const std::vector<TermId>& at = formula[*loads(node).begin()].operands;
  const auto keeps = [&](int axis) { return node.shape[axis] == 1 || formula[at[axis]].op == Op::variable; };
  const Blocking& blocking = node.as<Reduce>()->blocking;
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
  const auto copies = std::ssize(loads(node));
  const int scale = has_image_steps_ || node.is(Map::Form::image) ? kImageScale : 1;
  const auto is_number = [](const Term& term) { return term.op == Op::literal && term.kind == Kind::floating; };
  const auto is_fetch = [&](const Term& term) {
    return term.op == Op::load && !is_scalar_constant(*node.inputs[term.value]);
  };
  const std::ptrdiff_t fetches = std::count_if(added.terms.begin(), added.terms.end(), is_fetch);
  std::ptrdiff_t all_fetches = (fetches - 1) * copies;
  for (const auto& source : open_) all_fetches += std::ssize(source.second);
  return own.terms.size() + added.terms.size() * copies <= kMostTerms * scale &&
         cost_ + added.cost(node.root()) * static_cast<double>(copies) <= kMostCost * scale &&
         std::count_if(own.terms.begin(), own.terms.end(), is_number) < kMostNumbers * scale &&
         (fetches <= 1 || all_fetches <= kMostLoads);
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

Expr Draft::substitute(const Node& node, const Formula& formula, TermId root, const Exprs& at) {
  cost_ += formula.cost(root);
  return Rewriter(formula, recorder_, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
    const Term& term = formula[id];
    if (term.op == Op::load) return load(node.inputs[term.value], rewriter.operands(id));
    if (term.op == Op::variable && term.value < Reduce::kFirstLoopVariable) return at[term.value];
    return std::nullopt;
  })(root);
}

Expr Draft::expand(const NodePtr& node, const Exprs& at) {
  if (const Map* map = node->as<Map>()) return substitute(*node, map->formula, map->result, at);
  const Reduce& reduce = *node->as<Reduce>();
  const Expr body = substitute(*node, reduce.formula, reduce.body, at);
  stage_.loop = {body.id, reduce.combine, reduce.loops, node->type};
  stage_.blocking = {follow_axis(reduce.blocking.lanes, at), follow_axis(reduce.blocking.planes, at),
                     reduce.blocking.is_dense};
  stage_.signature = node->signature;
  stage_.keeps_fp32 = stage_.keeps_fp32 || node->keeps_fp32;
  constexpr double kLanesThatShare = 4;
  loop_evaluations_ = static_cast<double>(output()->shape.elements()) * product_of<double>(reduce.loops) /
                      (reduce.blocking.is_dense ? kLanesThatShare : 1);
  return as_type(recorder_.accumulator(kind_of(node->type)), node->type);
}

std::vector<const Node*> Draft::absorb(const NodePtr& node) {
  nodes_.push_back(node.get());
  stage_.in_fp32 = stage_.in_fp32 || (node->layer && node->layer->in_fp32);
  has_image_steps_ = has_image_steps_ || node->is(Map::Form::image);
  const auto replaced = open_.extract(node.get());
  for (const TermId id : replaced.mapped()) {
    Exprs at;
    for (const TermId operand : recorder_.formula()[id].operands) at.push_back({&recorder_, operand});
    replacements_[id] = expand(node, at).id;
  }
  return std::exchange(new_sources_, {});
}

Stage Draft::finish() {
  const Formula& draft = recorder_.formula();
  Recorder clean;
  Rewriter resolve(draft, clean, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
    if (draft[id].op != Op::load) return std::nullopt;
    const auto replacement = replacements_.find(id);
    if (replacement != replacements_.end()) return rewriter(replacement->second);
    return clean.load(recorder_.sources()[draft[id].value], rewriter.operands(id));
  });
  stage_.result = resolve(stage_.result).id;
  if (stage_.loop) stage_.loop->body = resolve(stage_.loop->body).id;
  stage_.sources = clean.sources();
  stage_.formula = clean.take();
  std::reverse(nodes_.begin(), nodes_.end());
  stage_.name = describe(nodes_);
  stage_.layers = layers_of(nodes_);
  return std::move(stage_);
}

}  // namespace gltensor::graph
