#include "compiler/unrolling.h"

#include <algorithm>
#include <bit>

#include "compiler/layout.h"

namespace gltensor::compiler {
namespace {

using graph::Op;
using graph::Sizes;

std::int64_t work_of(const graph::Formula& formula, const std::vector<graph::TermId>& roots) {
  double work = 0;
  for (const graph::TermId id : formula.reachable(roots))
    work += formula[id].op == Op::load ? 1 : formula.cost_of_term(id);
  return static_cast<std::int64_t>(work) + 1;
}

/// The loop that runs along the lanes of a source, or -1.
int loop_along_lanes(const graph::Stage& stage, std::span<const int> lane_axes) {
  std::uint32_t variables = 0;
  for (const graph::Term* load : stage.loads()) {
    if (const int axis = lane_axes[load->value]; axis >= 0)
      variables |= stage.formula.stepping_variables(load->operands[axis]);
  }
  variables &= graph::kLoopVariables;
  return variables == 0 ? -1 : std::countr_zero(variables) - graph::Reduce::kFirstLoopVariable;
}

/// A longer step has more fetches in flight and less arithmetic on addresses, but takes longer to compile.
std::int64_t most_unrolling(const graph::Stage& stage, int planes, bool long_steps) {
  constexpr std::int64_t kPlainProduct = 24;
  constexpr std::int64_t kLongestRow = 9;
  const graph::Stage::Loop& loop = *stage.loop;
  if (loop.needed) return 1;
  std::int64_t work = work_of_iteration(stage);
  if (loop.combine.is_tuple()) {
    work += std::ssize(merging_formula(stage).terms) / 2;
    return std::clamp<std::int64_t>((long_steps ? 192 : 96) / work, 1, 16);
  }
  if (planes == 1 || work > kPlainProduct) return std::min<std::int64_t>((long_steps ? 192 : 96) / (planes * work), 16);
  // Pixels share their inputs only within a step, so that takes a whole row of the window.
  const std::int64_t row = loop.extents.size() > 1 && loop.extents.back() <= kLongestRow ? loop.extents.back() : 1;
  const std::int64_t multiply_adds = long_steps ? 512 : 160;
  return std::max(multiply_adds / kLanes / planes, row * std::min<std::int64_t>(loop.extents[0], kLanes));
}

}  // namespace

std::int64_t work_of_iteration(const graph::Stage& stage) { return work_of(stage.formula, stage.loop->bodies); }
std::int64_t work_of_result(const graph::Stage& stage) { return work_of(stage.formula, {stage.result}); }

graph::Formula merging_formula(const graph::Stage& stage) {
  graph::Builder builder;
  std::array<graph::State, 2> states;
  for (const graph::TermId id : stage.loop->bodies) {
    const graph::Term& body = stage.formula[id];
    const int member = count_of(states[0]);
    states[0].push_back(builder.accumulator(body.kind, 2 * member));
    states[1].push_back(body.op == Op::literal ? builder.literal(body.kind, body.value)
                                               : builder.accumulator(body.kind, 2 * member + 1));
  }
  static_cast<void>(stage.loop->combine.merge(states));
  return builder.take();
}

Sizes choose_unrolling(const graph::Stage& stage, std::span<const int> lane_axes, int planes, bool long_steps) {
  const Sizes& extents = stage.loop->extents;
  const std::int64_t most = most_unrolling(stage, planes, long_steps);
  Sizes factors(extents.size(), 1);
  const auto grow = [&](int i, std::int64_t to) {
    if (product_of(factors) / factors[i] * to <= most) factors[i] = to;
    return factors[i] == to;
  };
  // A loop along a source's lanes takes a whole texel at each step, so that it is fetched once.
  const int along_lanes = loop_along_lanes(stage, lane_axes);
  if (along_lanes >= 0 && most > 1) factors[along_lanes] = std::min<std::int64_t>(kLanes, extents[along_lanes]);
  // The addresses of a loop that is taken whole need no division.
  int open = count_of(factors) - 1;
  while (open >= 0 && grow(open, extents[open])) --open;
  if (open < 0 || !long_steps) return factors;
  // Longer ones were no faster, and divide fewer layers' channels, which then share fewer programs.
  constexpr std::int64_t kLongestRun = 8;
  // A product that is past the end has to mask both its factors. Any other value is quickly masked.
  const auto suits = [&](std::int64_t factor) {
    return stage.sums_products() ? extents[open] % factor == 0
                                 : round_up(extents[open], factor) * 4 <= extents[open] * 5;
  };
  while (suits(factors[open] * 2) && factors[open] < kLongestRun && grow(open, factors[open] * 2)) {
  }
  return factors;
}

}  // namespace gltensor::compiler
