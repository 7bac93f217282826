#include "graph/inlining.h"

#include <algorithm>

#include "graph/shader_size.h"

namespace gltensor::graph {
namespace {

std::int64_t steps_of(const Stage& stage) { return stage.loop ? product_of(stage.loop->extents) : 1; }

/// The element at `at` of a stage's output.
Expr element_of(const Stage& stage, Recorder& recorder, const Exprs& at) {
  const auto term_at = [&](TermId root, const Exprs& counters, const State& totals) {
    return Rewriter(stage.formula, recorder, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
      const Term& term = stage.formula[id];
      if (term.op == Op::load) return recorder.load(stage.sources[term.value], rewriter.operands(id));
      if (term.op == Op::accumulator) return totals[term.value];
      return term.op == Op::variable ? std::optional(value_of_variable(term, at, counters)) : std::nullopt;
    })(root);
  };
  if (!stage.loop) return term_at(stage.result, {}, {});
  std::vector<State> states(steps_of(stage));
  for (int step = 0; step < count_of(states); ++step) {
    const Exprs counters = unflatten(recorder.integer(step), stage.loop->extents);
    for (const TermId body : stage.loop->bodies) states[step].push_back(term_at(body, counters, {}));
  }
  return term_at(stage.result, {}, stage.loop->combine.merge(states));
}

}  // namespace

bool can_be_inlined(const Stage& stage) {
  constexpr std::int64_t kLongestLoop = 16;
  return !stage.output->as<UserFilter>() && steps_of(stage) <= kLongestLoop && !(stage.loop && stage.loop->needed);
}

std::optional<Stage> inlined(const Stage& reader, const Stage& producer) {
  const auto is_wanted = [&](const Term* load) { return reader.sources[load->value] == producer.output; };
  const std::vector<const Term*> loads = reader.loads();
  const auto copies = std::count_if(loads.begin(), loads.end(), is_wanted) * steps_of(producer);
  // The copies have many terms in common, but not so many that this could be within bounds.
  if (copies * std::ssize(producer.formula.terms) > ShaderSize::kMostTerms * 4) return std::nullopt;

  Stage both = reader.rewritten([&](TermId id, Rewriter& rewriter, Recorder& recorder) -> std::optional<Expr> {
    const Term& term = reader.formula[id];
    if (term.op != Op::load || !is_wanted(&term)) return std::nullopt;
    return element_of(producer, recorder, rewriter.operands(id));
  });
  both.nodes.insert(both.nodes.begin(), producer.nodes.begin(), producer.nodes.end());
  return shader_size(both).fits() ? std::optional(std::move(both)) : std::nullopt;
}

}  // namespace gltensor::graph
