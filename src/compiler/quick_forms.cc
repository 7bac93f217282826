#include "compiler/quick_forms.h"

#include <algorithm>
#include <cmath>

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Op;
using graph::TermId;

/// NaN unless the term is a float's literal.
float number_of(const graph::Term& term) {
  return term.op == Op::literal && term.kind == graph::Kind::floating ? as_float(term.value) : NAN;
}

bool is_continuous(Op op) {
  return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::divide || op == Op::minimum ||
         op == Op::maximum || op == Op::select || op == Op::negate || op == Op::abs || op == Op::sigmoid ||
         op == Op::tanh || op == Op::erf || op == Op::exp;
}

/// For each term, whether its last bit may change the result by more than a half's rounding does.
std::vector<bool> needing_every_bit(const graph::Stage& stage, bool is_halved) {
  std::vector<bool> needs(stage.formula.terms.size(), !is_halved);
  if (!is_halved) return needs;
  const std::vector<TermId> order = stage.terms();
  std::for_each(order.rbegin(), order.rend(), [&](TermId id) {
    const graph::Term& term = stage.formula[id];
    if (!needs[id] && is_continuous(term.op)) return;
    for (const TermId operand : term.operands) needs[operand] = true;
    if (term.op != Op::accumulator) return;
    for (const TermId body : stage.formula.reachable(stage.loop->bodies)) needs[body] = true;
  });
  return needs;
}

std::optional<Expr> quick_quotient(Expr dividend, Expr divisor, bool needs_every_bit) {
  const float number = number_of(divisor.term());
  if (!(std::abs(number) > 1e-9F && std::abs(number) < 1e9F)) return std::nullopt;
  if (number == 1) return dividend;
  int exponent = 0;
  const bool is_power_of_two = std::abs(std::frexp(number, &exponent)) == 0.5F;
  return is_power_of_two || !needs_every_bit ? dividend * (1.0 / number) : call(Op::divide_by, dividend, divisor);
}

std::optional<Expr> quick_extremum(Op op, Expr value, Expr bound) {
  if (std::isnan(number_of(bound.term()))) std::swap(value, bound);
  const float number = number_of(bound.term());
  if (std::isnan(number)) return std::nullopt;
  if (op == Op::maximum && bound.known() == 0) return call(Op::rectify, value);
  graph::Builder& builder = *value.builder;
  if (op == Op::maximum) return builder.apply(Op::keep_within, {value, bound, like(value, HUGE_VAL)});

  // A clip is a minimum of a maximum.
  const graph::Term inner = value.term();
  Expr low = like(value, inner.op == Op::rectify ? 0 : -HUGE_VAL);
  const bool has_low = inner.op == Op::keep_within && number_of(builder.formula()[inner.operands[2]]) == HUGE_VALF;
  if (has_low) low.id = inner.operands[1];
  if ((has_low || inner.op == Op::rectify) && number_of(low.term()) <= number)
    return builder.apply(Op::keep_within, {Expr{&builder, inner.operands[0]}, low, bound});
  return builder.apply(Op::keep_within, {value, like(value, -HUGE_VAL), bound});
}

/// As in a leaky ReLU, which gives NaN for a NaN whichever way its test goes.
std::optional<Expr> quick_choice(const Exprs& operands) {
  const graph::Term test = operands[0].term();
  graph::Builder& builder = *operands[0].builder;
  if (test.op != Op::less || std::isnan(number_of(builder.formula()[test.operands[1]]))) return std::nullopt;
  const auto keeps_nan = [&](Expr choice) {
    const graph::Term& term = choice.term();
    return choice.id == test.operands[0] ||
           (term.op == Op::multiply && std::count(term.operands.begin(), term.operands.end(), test.operands[0]) > 0);
  };
  if (!keeps_nan(operands[1]) || !keeps_nan(operands[2])) return std::nullopt;
  return select(call(Op::plain_less, Expr{&builder, test.operands[0]}, Expr{&builder, test.operands[1]}), operands[1],
                operands[2]);
}

}  // namespace

graph::Stage with_quick_forms(const graph::Stage& stage, bool is_halved) {
  const std::vector<bool> needs = needing_every_bit(stage, is_halved);
  return stage.rewritten([&](TermId id, graph::Rewriter& rewriter, graph::Recorder& /*to*/) -> std::optional<Expr> {
    const graph::Term& term = stage.formula[id];
    if (term.kind != graph::Kind::floating || !is_continuous(term.op)) return std::nullopt;
    const Exprs operands = rewriter.operands(id);
    switch (term.op) {
      case Op::divide: return quick_quotient(operands[0], operands[1], needs[id]);
      case Op::minimum:
      case Op::maximum: return quick_extremum(term.op, operands[0], operands[1]);
      case Op::select: return quick_choice(operands);
      default: return std::nullopt;
    }
  });
}

}  // namespace gltensor::compiler
