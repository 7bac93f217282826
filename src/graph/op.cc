#include "graph/op.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::graph {
namespace {

struct OpInfo {
  std::string_view name;
  int cost;
};

constexpr std::array kOps{
#define GLTENSOR_INFO(name, cost) OpInfo{#name, cost},
    GLTENSOR_OPS(GLTENSOR_INFO)
#undef GLTENSOR_INFO
};

[[noreturn]] void fail_kind(Op op) {
  fail(ErrorCode::unsupported, "{} cannot be computed on the CPU for this type", op);
}

double float_mod(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double float_function(Op op, double a, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide:
    case Op::divide_by: return a / b;
    case Op::reciprocal: return 1 / a;
    case Op::rectify: return a <= 0 ? 0 : a;
    case Op::mod: return float_mod(a, b);
    case Op::fmod: return std::fmod(a, b);
    case Op::pow: return std::pow(a, b);
    case Op::minimum: return a < b || std::isnan(a) ? a : b;
    case Op::maximum: return a > b || std::isnan(a) ? a : b;
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::sign: return a == 0 || std::isnan(a) ? std::abs(a) : std::copysign(1.0, a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::round: return std::nearbyint(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::decay: return std::exp(std::min(a, 0.0));
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::log1p: return std::log1p(a);
    case Op::expm1: return std::expm1(a);
    case Op::erf: return std::erf(a);
    case Op::sigmoid: return 1 / (1 + std::exp(-a));
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::asinh: return std::asinh(a);
    case Op::acosh: return std::acosh(a);
    case Op::atanh: return std::atanh(a);
    case Op::round_to_half: return half(static_cast<float>(a));
    default: fail_kind(op);
  }
}

Scalar saturate(float value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63F) return std::numeric_limits<Scalar>::max();
  return static_cast<Scalar>(std::max(value, -0x1p63F));
}

Scalar apply_floating(Op op, float a, float b) {
  switch (op) {
    case Op::less:
    case Op::plain_less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal: return a == b;
    case Op::is_nan: return std::isnan(a);
    case Op::is_inf: return std::isinf(a);
    case Op::to_bool: return a != 0;
    case Op::to_wide:
    case Op::to_int: return saturate(a);
    case Op::float_bits: return static_cast<std::int32_t>(from_float(a));
    case Op::half_bits: return half(a).bits();
    default: return from_float(static_cast<float>(float_function(op, a, b)));
  }
}

std::uint64_t integer_pow(Scalar base, Scalar exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  std::uint64_t result = 1;
  std::uint64_t square = base;
  for (std::uint64_t bits = exponent; bits != 0; bits >>= 1, square *= square) result *= bits & 1 ? square : 1;
  return result;
}

Scalar apply_integer(Op op, Scalar a, Scalar b, Scalar value) {
  // Unsigned arithmetic wraps where signed would be undefined.
  const auto bits = static_cast<std::uint64_t>(a);
  const auto wrapped = [](std::uint64_t result) { return static_cast<Scalar>(result); };
  const auto rest = [&] { return b == 0 || b == -1 ? 0 : a % b; };
  switch (op) {
    case Op::quotient: return floor_div(a, value);
    case Op::remainder: return floor_mod(a, value);
    case Op::add: return wrapped(bits + b);
    case Op::subtract: return wrapped(bits - b);
    case Op::multiply: return wrapped(bits * b);
    case Op::divide: return b == 0 || b == -1 ? wrapped(bits * b) : a / b;
    case Op::mod: return rest() != 0 && (rest() < 0) != (b < 0) ? rest() + b : rest();
    case Op::fmod: return rest();
    case Op::pow: return wrapped(integer_pow(a, b));
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    case Op::negate: return wrapped(-bits);
    case Op::abs: return a < 0 ? wrapped(-bits) : a;
    case Op::sign: return std::clamp<Scalar>(a, -1, 1);
    case Op::bit_and:
    case Op::logical_and: return a & b;
    case Op::logical_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal: return a == b;
    case Op::logical_not: return a == 0;
    case Op::to_bool: return a != 0;
    case Op::to_wide:
    case Op::to_int: return a;
    case Op::high_word: return a >> 32;
    case Op::join_words: return wrapped(static_cast<std::uint32_t>(a) | static_cast<std::uint64_t>(b) << 32);
    case Op::to_float: return from_float(static_cast<float>(a));
    case Op::wrap_int32: return static_cast<std::int32_t>(a);
    case Op::from_float_bits: return static_cast<std::uint32_t>(a);
    case Op::from_half_bits: return from_float(half::from_bits(static_cast<std::uint16_t>(a)));
    case Op::byte: return from_float(static_cast<std::int8_t>(a >> 8 * b));
    case Op::wrap_int16: return static_cast<std::int16_t>(a);
    case Op::wrap_int8: return static_cast<std::int8_t>(a);
    case Op::wrap_uint8: return static_cast<std::uint8_t>(a);
    default: fail_kind(op);
  }
}

}  // namespace

std::string_view to_string(Op op) { return kOps[static_cast<std::size_t>(op)].name; }

int cost_of(Op op) { return kOps[static_cast<std::size_t>(op)].cost; }

Kind result_kind(Op op, Kind operand) {
  switch (op) {
    case Op::less:
    case Op::plain_less:
    case Op::less_equal:
    case Op::equal:
    case Op::is_nan:
    case Op::is_inf:
    case Op::to_bool: return Kind::boolean;
    case Op::from_float_bits:
    case Op::from_half_bits:
    case Op::byte:
    case Op::to_float: return Kind::floating;
    case Op::float_bits:
    case Op::half_bits:
    case Op::wrap_int32:
    case Op::high_word:
    case Op::to_int: return Kind::integer;
    case Op::join_words:
    case Op::to_wide: return Kind::wide;
    default: return operand;
  }
}

Scalar apply(Op op, Kind operand, Scalar value, std::span<const Scalar> operands) {
  if (op == Op::select) return operands[0] ? operands[1] : operands[2];
  if (op == Op::keep_within || op == Op::round_within) {
    const float within = std::min(std::max(as_float(operands[0]), as_float(operands[1])), as_float(operands[2]));
    return from_float(op == Op::round_within ? std::nearbyint(within) : within);
  }
  if (operand == Kind::floating) return apply_floating(op, as_float(operands.front()), as_float(operands.back()));
  return apply_integer(op, operands.front(), operands.back(), value);
}

}  // namespace gltensor::graph
