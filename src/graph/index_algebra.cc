// The part of Builder that simplifies integer arithmetic. It touches only terms with known bounds, which cannot wrap.
#include <algorithm>
#include <numeric>
#include <utility>

#include "core/integers.h"
#include "graph/builder.h"

namespace gltensor::graph {

Builder::Sum Builder::sum_of(TermId id) const {
  const Term& term = formula_[id];
  if (term.op == Op::literal) return {{}, term.value};
  if (term.op != Op::linear) return {{{id, 1}}, 0};
  Sum sum{{}, term.value};
  for (std::size_t i = 0; i < term.operands.size(); ++i) sum.factors[term.operands[i]] = term.factors[i];
  return sum;
}

void Builder::add_to(Sum& sum, const Sum& more, std::int64_t times) {
  sum.constant += more.constant * times;
  for (const auto& [id, factor] : more.factors) {
    if ((sum.factors[id] += factor * times) == 0) sum.factors.erase(id);
  }
}

Range Builder::range_of(const Sum& sum) const {
  Range range{sum.constant, sum.constant};
  for (const auto& [id, factor] : sum.factors) {
    // Every factor and partial sum must fit, which also keeps this loop clear of overflow.
    if (std::abs(factor) > Range::kLimit || !range.bounded()) return {};
    const Range& term = formula_[id].range;
    range.low += factor * (factor > 0 ? term.low : term.high);
    range.high += factor * (factor > 0 ? term.high : term.low);
  }
  return range.bounded() ? range : Range{};
}

// d * (x / d) + x % d is x, which undoes a reshape that is followed by its inverse or by a flat address.
bool Builder::rejoin(Sum& sum) {
  for (const auto& [id, factor] : sum.factors) {
    if (formula_[id].op != Op::remainder) continue;
    const Expr whole{this, formula_[id].operands[0]};
    const std::int64_t divisor = formula_[id].value;
    if (!whole.range().bounded()) continue;
    const auto partner = sum.factors.find(quotient(whole, divisor).id);
    if (partner == sum.factors.end() || partner->second != factor * divisor) continue;
    Sum joined = sum;
    joined.factors.erase(id);
    joined.factors.erase(partner->first);
    add_to(joined, sum_of(whole.id), factor);
    if (!range_of(joined).bounded()) continue;
    sum = std::move(joined);
    return true;
  }
  return false;
}

Expr Builder::build(Sum sum) {
  while (sum.factors.size() > 1 && rejoin(sum)) {
  }
  if (sum.factors.empty()) return integer(sum.constant);
  if (sum.factors.size() == 1 && sum.constant == 0 && sum.factors.begin()->second == 1) {
    return {this, sum.factors.begin()->first};
  }
  Term term{.op = Op::linear, .value = sum.constant, .range = range_of(sum)};
  for (const auto& [id, factor] : sum.factors) {
    term.operands.push_back(id);
    term.factors.push_back(factor);
  }
  return intern(std::move(term));
}

Builder::Split Builder::split(const Sum& sum, std::int64_t step) {
  Split parts{step, {{}, floor_div(sum.constant, step)}, {{}, floor_mod(sum.constant, step)}};
  for (const auto& [id, factor] : sum.factors) {
    if (factor % step == 0) {
      parts.multiple.factors[id] = factor / step;
    } else {
      parts.rest.factors[id] = factor;
    }
  }
  return parts;
}

// A split by a factor of `divisor` whose rest is below that factor, and so never changes the quotient.
std::optional<Builder::Split> Builder::split_below(const Sum& sum, std::int64_t divisor) const {
  for (const auto& term : sum.factors) {
    const std::int64_t step = std::gcd(term.second, divisor);
    if (step == 1) continue;
    Split parts = split(sum, step);
    if (const Range rest = range_of(parts.rest); rest.low >= 0 && rest.high < step) return parts;
  }
  return std::nullopt;
}

Expr Builder::quotient(Expr dividend, std::int64_t divisor) {
  if (divisor == 1) return dividend;
  if (dividend.known()) return integer(floor_div(*dividend.known(), divisor));
  if (const auto known = quotients_.find({dividend.id, divisor}); known != quotients_.end())
    return {this, known->second};
  const Expr found = find_quotient(dividend, divisor);
  quotients_[{dividend.id, divisor}] = found.id;
  return found;
}

Expr Builder::find_quotient(Expr dividend, std::int64_t divisor) {
  const Split parts = dividend.range().bounded() ? split(sum_of(dividend.id), divisor) : Split{};
  const Range range = range_of(parts.rest);
  if (!dividend.range().bounded() || !range.bounded()) return plain(Op::quotient, divisor, {dividend});

  Expr rest = build(parts.rest);
  if (const auto smaller = split_below(parts.rest, divisor)) {
    rest = quotient(build(smaller->multiple), divisor / smaller->step);
  } else if (const Term& inner = rest.term(); inner.op == Op::quotient && inner.value * divisor <= Range::kLimit) {
    rest = quotient({this, inner.operands[0]}, inner.value * divisor);
  } else {
    rest = plain(Op::quotient, divisor, {rest}, {floor_div(range.low, divisor), floor_div(range.high, divisor)});
  }
  return apply(Op::add, {build(parts.multiple), rest});
}

Expr Builder::remainder(Expr dividend, std::int64_t divisor) {
  if (divisor == 1) return integer(0);
  if (dividend.known()) return integer(floor_mod(*dividend.known(), divisor));
  const Split parts = dividend.range().bounded() ? split(sum_of(dividend.id), divisor) : Split{};
  const Range range = range_of(parts.rest);
  if (!dividend.range().bounded() || !range.bounded())
    return plain(Op::remainder, divisor, {dividend}, {0, divisor - 1});

  const Expr rest = build(parts.rest);
  if (const std::int64_t block = floor_div(range.low, divisor); block == floor_div(range.high, divisor)) {
    return apply(Op::subtract, {rest, integer(block * divisor)});
  }
  if (const auto smaller = split_below(parts.rest, divisor)) {
    const Expr steps = remainder(build(smaller->multiple), divisor / smaller->step);
    return apply(Op::add, {apply(Op::multiply, {steps, integer(smaller->step)}), build(smaller->rest)});
  }
  if (const Term& inner = rest.term(); inner.op == Op::remainder && inner.value % divisor == 0) {
    return remainder({this, inner.operands[0]}, divisor);
  }
  return plain(Op::remainder, divisor, {rest}, {0, divisor - 1});
}

std::optional<Expr> Builder::compare(Op op, const Sum& difference) {
  const Range range = range_of(difference);
  if (!range.bounded()) return std::nullopt;
  if (op == Op::equal) {
    if (range.low > 0 || range.high < 0 || range.low == range.high) return literal(Kind::boolean, range.low == 0);
    return std::nullopt;
  }
  const std::int64_t bound = op == Op::less ? 0 : 1;
  if (range.high < bound || range.low >= bound) return literal(Kind::boolean, range.high < bound);
  // In lowest terms, so that 4 * s + lane < 8 is the one test s < 2 for all four lanes.
  std::int64_t common = 0;
  for (const auto& term : difference.factors) common = std::gcd(common, term.second);
  Sum reduced = split({difference.factors, difference.constant - bound}, common).multiple;
  const std::int64_t limit = -std::exchange(reduced.constant, 0);
  if (!range_of(reduced).bounded()) return std::nullopt;
  return plain(Op::less, 0, {build(reduced), integer(limit)});
}

Expr Builder::extremum(Op op, Expr a, Expr b) {
  const Range x = a.range();
  const Range y = b.range();
  const bool smallest = op == Op::minimum;
  if (x.bounded() && y.bounded() && (x.high <= y.low || y.high <= x.low)) return (x.high <= y.low) == smallest ? a : b;
  const auto pick = [&](std::int64_t p, std::int64_t q) { return smallest ? std::min(p, q) : std::max(p, q); };
  Range range{pick(x.low, y.low), pick(x.high, y.high)};
  // A clamp bounds even an unbounded value: its maximum gives one side, and its minimum the other.
  if (const Term& inner = a.term(); smallest && inner.op == Op::maximum && y.bounded()) {
    range.low = std::max(range.low, std::min(formula_[inner.operands[1]].range.low, y.low));
  }
  return plain(op, 0, {a, b}, range);
}

std::optional<Expr> Builder::simplify_integers(Op op, Expr a, Expr b) {
  if (op == Op::minimum || op == Op::maximum) return extremum(op, a, b);
  if ((op == Op::add && a.known() == 0) || (op == Op::multiply && a.known() == 1)) return b;
  if ((op == Op::add && b.known() == 0) || (op == Op::multiply && b.known() == 1)) return a;
  if (!a.range().bounded() || !b.range().bounded()) return std::nullopt;
  Sum sum;
  if (op == Op::multiply && (a.known() || b.known())) {
    add_to(sum, sum_of(a.known() ? b.id : a.id), a.known() ? *a.known() : *b.known());
  } else if (op == Op::add || op == Op::subtract || op == Op::less || op == Op::less_equal || op == Op::equal) {
    sum = sum_of(a.id);
    add_to(sum, sum_of(b.id), op == Op::add ? 1 : -1);
    if (op != Op::add && op != Op::subtract) return compare(op, sum);
  } else {
    return std::nullopt;
  }
  return range_of(sum).bounded() ? std::optional(build(std::move(sum))) : std::nullopt;
}

}  // namespace gltensor::graph
