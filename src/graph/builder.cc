#include "graph/builder.h"

#include <algorithm>

#include "core/integers.h"

namespace gltensor::graph {
namespace {

constexpr TermId kNoTerm = -1;

std::size_t hash_of(const Term& term) {
  std::uint64_t hash = static_cast<std::uint64_t>(term.op) * 4 + static_cast<std::uint64_t>(term.kind);
  const auto mix = [&](std::uint64_t value) { hash = (hash ^ value ^ (hash >> 29)) * 0x9e3779b97f4a7c15; };
  mix(term.value);
  for (const TermId operand : term.operands) mix(operand);
  for (const std::int64_t factor : term.factors) mix(factor);
  return hash >> 32;
}

bool same(const Term& a, const Term& b) {
  return a.op == b.op && a.kind == b.kind && a.value == b.value && a.operands == b.operands && a.factors == b.factors;
}

std::vector<TermId> ids_of(const Exprs& exprs) {
  std::vector<TermId> ids;
  ids.reserve(exprs.size());
  for (const Expr& expr : exprs) ids.push_back(expr.id);
  return ids;
}

Range range_of_wrap(Op op) {
  if (op == Op::wrap_int16) return {INT16_MIN, INT16_MAX};
  if (op == Op::wrap_int8) return {-128, 127};
  return op == Op::wrap_uint8 ? Range{0, 255} : Range{};
}

}  // namespace

Expr Builder::intern(Term term) {
  if (formula_.terms.size() * 2 >= index_.size()) {
    index_.assign(std::max<std::size_t>(index_.size() * 4, 32), kNoTerm);
    for (TermId id = 0; id < count_of(formula_.terms); ++id) slot_of(formula_[id]) = id;
  }
  TermId& id = slot_of(term);
  if (id != kNoTerm) return {this, id};
  for (const TermId operand : term.operands) term.variables |= formula_[operand].variables;
  id = count_of(formula_.terms);
  formula_.terms.push_back(std::move(term));
  return {this, id};
}

TermId& Builder::slot_of(const Term& term) {
  const std::size_t last = index_.size() - 1;
  std::size_t slot = hash_of(term) & last;
  while (index_[slot] != kNoTerm && !same(formula_[index_[slot]], term)) slot = (slot + 1) & last;
  return index_[slot];
}

Expr Builder::literal(Kind kind, Scalar value) {
  const Range exact{value, value};
  return intern({.kind = kind, .value = value, .range = kind == Kind::integer && exact.bounded() ? exact : Range{}});
}

Expr Builder::number(Kind kind, double value) {
  return literal(kind, kind == Kind::floating ? from_float(static_cast<float>(value)) : static_cast<Scalar>(value));
}

Expr Builder::variable(int number, std::int64_t extent) {
  if (extent <= 1) return integer(0);
  return intern({.op = Op::variable, .value = number, .range = {0, extent - 1}, .variables = 1U << number});
}

Expr Builder::leaf(Op op, Kind kind, Scalar value, const Exprs& operands, Range range) {
  return intern({.op = op,
                 .kind = kind,
                 .value = value,
                 .operands = ids_of(operands),
                 .range = range,
                 .variables = op == Op::accumulator ? kAccumulatorBit : 0});
}

Expr Builder::glsl(const std::string& function, const Exprs& operands) {
  std::vector<std::string>& functions = formula_.functions;
  const auto index = std::find(functions.begin(), functions.end(), function) - functions.begin();
  if (index == count_of(functions)) functions.push_back(function);
  return leaf(Op::glsl, Kind::floating, index, operands);
}

Expr Builder::plain(Op op, Scalar value, const Exprs& operands, Range range) {
  if (!range.bounded()) range = {};
  if (range.low == range.high) return integer(range.low);
  return intern({.op = op,
                 .kind = result_kind(op, operands.back().kind()),
                 .value = value,
                 .operands = ids_of(operands),
                 .range = range});
}

std::optional<Expr> Builder::simplify_logic(Op op, const Exprs& operands) {
  const Expr first = operands.front();
  const Expr last = operands.back();
  if (op == Op::select) {
    if (first.known()) return *first.known() ? operands[1] : last;
    if (operands[1].id == last.id) return last;
    const Range a = operands[1].range();
    const Range b = last.range();
    return plain(op, 0, operands, {std::min(a.low, b.low), std::max(a.high, b.high)});
  }
  if (op == Op::logical_and || op == Op::logical_or) {
    const Scalar neutral = op == Op::logical_and ? 1 : 0;
    if (first.known()) return first.known() == neutral ? last : first;
    if (last.known()) return last.known() == neutral ? first : last;
  }
  return std::nullopt;
}

Expr Builder::apply(Op op, const Exprs& operands) {
  const Expr last = operands.back();
  const Kind kind = last.kind();
  const bool converts = op == Op::to_float || op == Op::to_int || op == Op::to_bool || op == Op::to_wide;
  if (converts && result_kind(op, kind) == kind) return last;
  if (std::all_of(operands.begin(), operands.end(), [](const Expr& operand) { return operand.known(); })) {
    std::vector<Scalar> values;
    for (const Expr& operand : operands) values.push_back(*operand.known());
    return literal(result_kind(op, kind), graph::apply(op, kind, 0, values));
  }
  if (const auto simpler = simplify_logic(op, operands)) return *simpler;
  if (op == Op::wrap_int32 && last.range().bounded()) return last;
  if (kind == Kind::integer && operands.size() == 2) {
    if (const auto simpler = simplify_integers(op, operands[0], last)) return *simpler;
  }
  return plain(op, 0, operands, range_of_wrap(op));
}

Expr Builder::rebuild(const Formula& from, const Term& term, const Exprs& operands) {
  switch (term.op) {
    case Op::literal: return literal(term.kind, term.value);
    case Op::variable: return variable(static_cast<int>(term.value), term.range.high + 1);
    case Op::parameter:
    case Op::accumulator:
    case Op::load:
    case Op::fetch:
    case Op::lane: return leaf(term.op, term.kind, term.value, operands);
    case Op::glsl: return glsl(from.functions[term.value], operands);
    case Op::quotient: return quotient(operands[0], term.value);
    case Op::remainder: return remainder(operands[0], term.value);
    case Op::linear: {
      Expr sum = integer(term.value);
      for (std::size_t i = 0; i < operands.size(); ++i) {
        sum = apply(Op::add, {sum, apply(Op::multiply, {operands[i], integer(term.factors[i])})});
      }
      return sum;
    }
    default: return apply(term.op, operands);
  }
}

Expr Rewriter::operator()(TermId id) {
  if (!done_[id].builder) {
    const std::optional<Expr> replacement = hook_(id, *this);
    done_[id] = replacement ? *replacement : to_.rebuild(from_, from_[id], operands(id));
  }
  return done_[id];
}

Exprs Rewriter::operands(TermId id) {
  Exprs rewritten;
  for (const TermId operand : from_[id].operands) rewritten.push_back((*this)(operand));
  return rewritten;
}

}  // namespace gltensor::graph
