#include "graph/stage.h"

#include <algorithm>
#include <set>

#include "core/format.h"

namespace gltensor::graph {

std::string Stage::name() const {
  constexpr std::size_t kMostNames = 8;
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const Node* node : nodes) names.push_back(node->name);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const std::size_t more = names.size() - std::min(names.size(), kMostNames);
  names.resize(names.size() - more);
  return join(names, " + ") + (more > 0 ? text(" + {} more", more) : "");
}

std::vector<std::string> Stage::layers() const {
  std::vector<std::string> labels;
  std::set<const LayerMark*> seen{nullptr};
  for (const Node* node : nodes) {
    if (seen.insert(node->layer.get()).second) labels.push_back(node->layer->label);
  }
  return labels;
}

bool Stage::is_in_fp32() const {
  return std::any_of(nodes.begin(), nodes.end(), [](const Node* node) { return node->layer && node->layer->in_fp32; });
}

bool Stage::sums_products() const {
  return loop && loop->combine.is(Op::add) && formula[loop->bodies[0]].op == Op::multiply;
}

bool Stage::loops_alike_along(int axis) const {
  const auto moves = [&](TermId body) { return (formula[body].variables >> axis & 1) != 0; };
  return axis >= 0 && loop && loop->combine.is_tuple() && std::none_of(loop->bodies.begin(), loop->bodies.end(), moves);
}

double Stage::operations() const {
  const double each = !loop || loop->needed ? 1 : product_of<double>(loop->extents) * (sums_products() ? 2 : 1);
  return each * static_cast<double>(output->shape.elements());
}

std::vector<TermId> Stage::terms() const {
  if (formula.terms.empty()) return {};
  std::vector<TermId> roots = loop ? loop->bodies : std::vector<TermId>();
  roots.push_back(result);
  if (loop && loop->needed) roots.push_back(*loop->needed);
  return formula.reachable(roots);
}

std::vector<const Term*> Stage::loads() const {
  std::vector<const Term*> found;
  for (const TermId id : terms()) {
    if (formula[id].op == Op::load) found.push_back(&formula[id]);
  }
  return found;
}

Stage Stage::rewritten(const Change& change) const {
  Recorder recorder;
  Rewriter rewrite(formula, recorder, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
    if (const std::optional<Expr> changed = change(id, rewriter, recorder)) return changed;
    if (formula[id].op != Op::load) return std::nullopt;
    return recorder.load(sources[formula[id].value], rewriter.operands(id));
  });
  Stage made{output, nodes, {}, {}, rewrite(result).id, loop, blocking, keeps_fp32, signature, stop};
  if (made.loop) {
    for (TermId& body : made.loop->bodies) body = rewrite(body).id;
    if (std::optional<TermId>& needed = made.loop->needed) needed = rewrite(*needed).id;
  }
  made.sources = recorder.sources();
  made.formula = recorder.take();
  return made;
}

}  // namespace gltensor::graph
