#include "graph/intervals.h"

#include <algorithm>

namespace gltensor::graph {
namespace {

constexpr double kLargestExact = 0x1p52;
constexpr Interval kWord{INT32_MIN, INT32_MAX};

Interval between(Scalar low, Scalar high) {
  const auto a = static_cast<double>(low);
  const auto b = static_cast<double>(high);
  return {a < -kLargestExact ? -HUGE_VAL : std::min(a, kLargestExact),
          b > kLargestExact ? HUGE_VAL : std::max(b, -kLargestExact)};
}

double magnitude(Interval a) { return std::max(-a.low, a.high); }

/// Of results of arithmetic, which may have wrapped unless they are all small.
Interval hull(std::initializer_list<double> ends) {
  const bool are_small =
      std::all_of(ends.begin(), ends.end(), [](double end) { return std::abs(end) < kLargestExact; });
  return are_small ? Interval{std::min(ends), std::max(ends)} : Interval{};
}

/// `a` and `b` are the last two operands, or both the only one.
Interval interval_of_result(Op op, Interval a, Interval b) {
  switch (op) {
    case Op::add: return hull({a.low + b.low, a.high + b.high});
    case Op::subtract: return hull({a.low - b.high, a.high - b.low});
    case Op::multiply: return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Op::negate: return hull({-a.low, -a.high});
    case Op::abs: return hull({0, magnitude(a)});
    case Op::sign: return {-1, 1};
    case Op::minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::select: return {std::min(a.low, b.low), std::max(a.high, b.high)};
    case Op::quotient: return hull({0, a.low, a.high});
    case Op::divide: return b.low >= 0 ? hull({0, a.low, a.high}) : hull({-magnitude(a), magnitude(a)});
    case Op::mod: return {std::min(b.low, 0.0), std::max(b.high, 0.0)};
    case Op::fmod:
      return {std::max(std::min(a.low, 0.0), -magnitude(b)), std::min(std::max(a.high, 0.0), magnitude(b))};
    case Op::bit_and:
    case Op::bit_xor: return a.fits_word() && b.fits_word() ? kWord : Interval{};
    case Op::wrap_int32: return a.fits_word() ? a : kWord;
    case Op::high_word:
    case Op::float_bits:
    case Op::half_bits: return kWord;
    default: return {};
  }
}

}  // namespace

Interval interval_of(DataType type) {
  switch (type) {
    case DataType::int32: return kWord;
    case DataType::int16: return {INT16_MIN, INT16_MAX};
    case DataType::int8: return {INT8_MIN, INT8_MAX};
    case DataType::uint8: return {0, UINT8_MAX};
    default: return {};
  }
}

Interval interval_of(const HostData& integers) {
  const auto* first = integers.data<std::int64_t>();
  const auto [low, high] = std::minmax_element(first, first + integers.size());
  return integers.size() == 0 ? Interval{0, 0} : between(*low, *high);
}

Interval interval_of_total(Op combine, Interval each, std::int64_t steps) {
  const auto count = static_cast<double>(steps);
  if (combine == Op::add) return hull({0, each.low * count, each.high * count});
  if (combine == Op::multiply) return hull({-std::pow(magnitude(each), count), std::pow(magnitude(each), count), 1});
  return each;
}

std::vector<Interval> intervals_of(const Formula& formula, const std::vector<Interval>& sources) {
  std::vector<Interval> intervals;
  intervals.reserve(formula.terms.size());
  for (const Term& term : formula.terms) {
    const std::vector<TermId>& operands = term.operands;
    Interval found;
    if (term.kind == Kind::boolean) {
      found = {0, 1};
    } else if (term.kind != Kind::integer) {
      found = {};
    } else if (term.range.bounded()) {
      found = between(term.range.low, term.range.high);
    } else if (term.op == Op::literal || term.op == Op::parameter) {
      found = between(term.value, term.value);
    } else if (term.op == Op::load) {
      found = sources[term.value];
    } else if (term.op == Op::to_int) {
      found = intervals[operands[0]];
    } else if (!operands.empty()) {
      found =
          interval_of_result(term.op, intervals[operands[operands.size() == 3 ? 1 : 0]], intervals[operands.back()]);
    }
    intervals.push_back(found);
  }
  return intervals;
}

}  // namespace gltensor::graph
