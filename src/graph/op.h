// The scalar operations that all element-wise work and index arithmetic is made of.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/scalar.h"
#include "gltensor/core/data_type.h"

namespace gltensor::graph {

/// The type of a value while it is being computed. Halves are floats then, and all integers are of one width: 64 bits
/// on the CPU, and 32 on the GPU. Where that would matter, `split_wide_integers` makes them wide, which is 64 on both.
enum class Kind : std::uint8_t { floating, integer, boolean, wide };

constexpr Kind kind_of(DataType type) {
  if (is_floating(type)) return Kind::floating;
  return type == DataType::boolean ? Kind::boolean : Kind::integer;
}

// A name and a rough cost in additions.
// clang-format off
#define GLTENSOR_OPS(X) \
  /* Leaves, and operations on a term's `value`. */ \
  X(literal, 0) X(parameter, 0) X(variable, 0) X(accumulator, 0) X(load, 0) X(fetch, 0) X(lane, 0) X(glsl, 8) \
  X(linear, 0) X(quotient, 1) X(remainder, 1) \
  /* Arithmetic. Integer division truncates, `mod` has the divisor's sign and `fmod` the dividend's. */ \
  X(add, 1) X(subtract, 1) X(multiply, 1) X(divide, 4) X(mod, 60) X(fmod, 60) X(pow, 30) X(minimum, 1) X(maximum, 1) \
  X(negate, 1) X(abs, 1) X(sign, 2) X(floor, 1) X(ceil, 1) X(round, 1) X(bit_and, 1) X(bit_xor, 1) \
  /* Functions of floats. */ \
  X(sqrt, 4) X(exp, 4) X(log, 12) X(log1p, 12) X(expm1, 10) X(erf, 20) X(sigmoid, 8) X(sin, 40) X(cos, 40) X(tan, 40) \
  X(asin, 25) X(acos, 25) X(atan, 20) X(sinh, 16) X(cosh, 8) X(tanh, 14) X(asinh, 24) X(acosh, 24) X(atanh, 16) \
  /* Quick forms, for the operands that arithmetic_library.glsl says. `decay` is `exp` of what is at most 0. */ \
  X(keep_within, 3) X(round_within, 3) X(divide_by, 4) X(rectify, 1) X(reciprocal, 2) X(plain_less, 1) \
  X(decay, 4) \
  /* Tests and logic. */ \
  X(less, 1) X(less_equal, 1) X(equal, 1) X(is_nan, 1) X(is_inf, 1) X(logical_and, 0) X(logical_or, 0) \
  X(logical_not, 0) X(select, 1) \
  /* Conversions. */ \
  X(to_float, 1) X(to_int, 2) X(to_bool, 1) X(round_to_half, 6) X(wrap_int32, 0) X(wrap_int16, 1) X(wrap_int8, 1) \
  X(wrap_uint8, 1) X(float_bits, 0) X(half_bits, 7) X(from_float_bits, 0) X(from_half_bits, 1) \
  /* One of the four signed bytes of a word, as a float. */ \
  X(byte, 2) \
  /* Between 64 bits and words. The low word is `wrap_int32`. */ \
  X(to_wide, 1) X(high_word, 0) X(join_words, 0)
// clang-format on

enum class Op : std::uint8_t {
#define GLTENSOR_NAME(name, cost) name,
  GLTENSOR_OPS(GLTENSOR_NAME)
#undef GLTENSOR_NAME
};

std::string_view to_string(Op op);
int cost_of(Op op);
/// `operand` is the kind of the last operand.
Kind result_kind(Op op, Kind operand);

/// What `op` gives on the CPU, where integers have 64 bits. It is none of the leaves, nor `glsl` or `linear`.
Scalar apply(Op op, Kind operand, Scalar value, std::span<const Scalar> operands);

}  // namespace gltensor::graph
