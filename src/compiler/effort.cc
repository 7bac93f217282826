#include "compiler/effort.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compiler/unrolling.h"

namespace gltensor::compiler {
namespace {

using graph::Op;
using graph::Term;
using graph::TermId;

/// Of the function in a shader library, with its care for NaN and for the ends of its range.
double instructions_of(const graph::Formula& formula, TermId id) {
  const Term& term = formula[id];
  const bool takes_floats = !term.operands.empty() && formula[term.operands.back()].kind == graph::Kind::floating;
  if (!takes_floats) return term.op == Op::linear ? 0.5 : formula.cost_of_term(id);
  switch (term.op) {
    case Op::divide: return 32;
    case Op::sigmoid:
    case Op::sqrt:
    case Op::exp: return formula.cost_of_term(id) + 10;
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::to_int:
    case Op::minimum:
    case Op::maximum:
    case Op::less:
    case Op::less_equal:
    case Op::equal: return 5;
    default: return formula.cost_of_term(id) > 1 ? formula.cost_of_term(id) * 1.5 : formula.cost_of_term(id);
  }
}

/// The copies of a term in one fragment's code.
struct Copies {
  double count = 1;
  /// Each is a number that the shader's text has, plus a multiple of this that it has not.
  std::int64_t period = 0;
  std::uint32_t variables = 0;  ///< Those in which they differ.
};

class Counter {
 public:
  /// The neighbouring values of each variable that one fragment takes in one step.
  using Spans = std::array<std::int64_t, graph::Reduce::kFirstLoopVariable + Shape::kMaxRank>;

  Counter(const graph::Stage& stage, const Texels& texels, const Spans& spans)
      : formula_(stage.formula), texels_(texels), spans_(spans), copies_(formula_.terms.size()) {}

  void count(TermId id, double elements, Effort& effort) {
    const Term& term = formula_[id];
    Copies& copies = copies_[id] = term.op == Op::accumulator ? Copies{elements, 1} : copies_of(term);
    if (term.operands.empty()) copies.variables = term.variables;
    if (copies.count == 1) copies.variables = 0;
    if (term.op == Op::load) return count_load(term, copies.count, effort);
    const bool is_decided = term.op == Op::select && copies_[term.operands[0]].period == 0;
    if (copies.period != 0 && !is_decided) effort.instructions += instructions_of(formula_, id) * copies.count;
  }

 private:
  [[nodiscard]] Copies copies_of(const Term& term) const {
    if (term.op == Op::variable) {
      const std::int64_t span = spans_[term.value];
      return span > term.range.high ? Copies{static_cast<double>(term.range.high + 1), 0}
                                    : Copies{static_cast<double>(span), span};
    }
    Copies copies = combined(term);
    const std::int64_t period = term.operands.empty() ? 0 : copies_[term.operands[0]].period;
    if (term.op == Op::linear) {
      double reach = 1;
      copies.period = 0;
      for (std::size_t i = 0; i < term.operands.size(); ++i) {
        const Copies& operand = copies_[term.operands[i]];
        reach += static_cast<double>(std::abs(term.factors[i])) * (operand.count - 1);
        copies.period = std::gcd(copies.period, term.factors[i] * operand.period);
      }
      copies.count = std::min(copies.count, reach);
    } else if (term.op == Op::quotient && period % term.value == 0) {
      copies.count = std::ceil(copies.count / static_cast<double>(term.value));
      copies.period = period / term.value;
    } else if (term.op == Op::quotient && term.value % period == 0 && copies.count <= static_cast<double>(period)) {
      copies.count = 1;
    } else if (term.op == Op::remainder) {
      copies.count = std::min(copies.count, static_cast<double>(term.value));
      copies.period = period % term.value == 0 ? 0 : std::gcd(period, term.value);
    }
    return copies;
  }

  /// Operands that follow the same variables have their copies side by side, and others multiply them.
  [[nodiscard]] Copies combined(const Term& term) const {
    Copies copies{1, term.op == Op::load || term.op == Op::parameter ? 1 : 0};
    std::uint32_t& variables = copies.variables;
    for (const TermId operand : term.operands) {
      const double count = copies_[operand].count;
      const std::uint32_t own = copies_[operand].variables;
      const std::uint32_t shared = own & variables;
      const bool is_nested = shared == own || shared == variables || ((own | variables) & graph::kAccumulatorBit) != 0;
      copies.count =
          is_nested ? std::max(copies.count, count) : std::min(copies.count * count, most_for(own | variables));
      if (copies_[operand].period != 0) copies.period = 1;
      variables |= own;
    }
    return copies;
  }

  [[nodiscard]] double most_for(std::uint32_t variables) const {
    double most = 1;
    for (std::size_t i = 0; i < spans_.size(); ++i)
      most *= (variables >> i & 1) != 0 ? static_cast<double>(spans_[i]) : 1;
    return most;
  }

  void count_load(const Term& load, double elements, Effort& effort) const {
    constexpr double kAddress = 2;
    constexpr double kChoiceOfLane = 4;
    const Texel& texel = texels_.sources[load.value];
    double fetches = elements;
    if (texel.lane_axis >= 0) {
      const TermId coordinate = load.operands[texel.lane_axis];
      const Copies& along = copies_[coordinate];
      if (along.period % kLanes != 0) {
        effort.instructions += elements * kChoiceOfLane;
      } else if (formula_.stepping_variables(coordinate) != 0) {
        fetches *= std::ceil(along.count / kLanes) / along.count;
      }
    }
    effort.instructions += fetches * kAddress;
    (texel.bytes == 0 ? effort.block_vectors : effort.fetches) += fetches;
    if (texel.pixels > 0 && (formula_[load.operands.back()].variables & graph::kOutputVariables) != 0) {
      constexpr std::int64_t kCacheLine = 4;
      const std::int64_t stride = std::min(copies_[load.operands.back()].period / texel.pixels, kCacheLine);
      effort.skipped_texels += fetches * static_cast<double>(std::max<std::int64_t>(stride - 1, 0));
    }
    if (texel.bytes > 8) effort.wide_fetches += fetches;
  }

  const graph::Formula& formula_;
  const Texels& texels_;
  Spans spans_;
  std::vector<Copies> copies_;
};

/// To add one iteration to one element's total. A product and its sum are one instruction, which is counted already.
double merging_instructions(const graph::Stage& stage) {
  if (stage.sums_products()) return 0;
  const graph::Formula merging = merging_formula(stage);
  double total = 0;
  for (TermId id = 0; id < count_of(merging.terms); ++id) total += instructions_of(merging, id);
  // Much of a tuple's work is for the total, and so is done once in a step.
  return stage.loop->combine.is_tuple() ? total / 2 : total;
}

}  // namespace

FragmentEffort effort_of(const graph::Stage& stage, const Texels& texels, CellShape cell, bool long_steps) {
  const Shape& shape = stage.output->shape;
  Counter::Spans spans;
  spans.fill(1);
  if (stage.blocking.planes >= 0) spans[stage.blocking.planes] = cell.pixels;
  double elements = cell.pixels;
  if (const int axis = texels.output.lane_axis; axis >= 0) {
    spans[axis] = std::int64_t{kLanes} * cell.slices;
    elements *= static_cast<double>(std::min(spans[axis], shape[axis]));
  }
  FragmentEffort effort;
  std::vector<bool> is_needed(stage.formula.terms.size(), true);
  if (stage.loop && stage.loop->needed) {
    is_needed.assign(is_needed.size(), false);
    for (const TermId id : stage.formula.reachable({stage.result})) is_needed[id] = true;
  } else if (stage.loop) {
    std::vector<int> lane_axes;
    for (const Texel& source : texels.sources) lane_axes.push_back(source.lane_axis);
    const graph::Sizes factors = choose_unrolling(stage, lane_axes, cell.planes(), long_steps);
    std::copy(factors.begin(), factors.end(), spans.begin() + graph::Reduce::kFirstLoopVariable);
    effort.steps = 1;
    for (std::size_t i = 0; i < factors.size(); ++i)
      effort.steps *= static_cast<double>(ceil_div(stage.loop->extents[i], factors[i]));
    const double totals = elements / (stage.loops_alike_along(stage.blocking.planes) ? cell.pixels : 1);
    effort.step.instructions = merging_instructions(stage) * totals * product_of<double>(factors);
  }
  Counter counter(stage, texels, spans);
  for (const TermId id : stage.terms()) {
    if (is_needed[id])
      counter.count(id, elements,
                    (stage.formula[id].variables & graph::kLoopVariables) != 0 ? effort.step : effort.once);
  }
  return effort;
}

}  // namespace gltensor::compiler
