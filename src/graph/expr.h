// Formulas in ordinary notation. A plain number takes the kind of the term beside it.
#pragma once

#include <span>
#include <type_traits>

#include "graph/builder.h"

namespace gltensor::graph {

/// A term or a plain number.
template <class T>
concept ExprLike = std::is_same_v<T, Expr> || std::is_arithmetic_v<T>;

template <class A, class B>
concept ExprPair = ExprLike<A> && ExprLike<B> &&(std::is_same_v<A, Expr> || std::is_same_v<B, Expr>);

template <ExprLike T>
Expr like(Expr model, T value) {
  if constexpr (std::is_same_v<T, Expr>) {
    return value;
  } else if (std::is_integral_v<T> && model.kind() == Kind::integer) {
    return model.builder->integer(static_cast<std::int64_t>(value));
  } else {
    return model.builder->number(model.kind(), static_cast<double>(value));
  }
}

template <class A, class B>
requires ExprPair<A, B> Expr the_term(A a, B b) {
  if constexpr (std::is_same_v<A, Expr>) {
    return a;
  } else {
    return b;
  }
}

inline Expr call(Op op, Expr a) { return a.builder->apply(op, {a}); }

template <class A, class B>
requires ExprPair<A, B> Expr call(Op op, A a, B b) {
  const Expr model = the_term(a, b);
  return model.builder->apply(op, {like(model, a), like(model, b)});
}

#define GLTENSOR_BINARY(name, result) \
  template <class A, class B>         \
  requires ExprPair<A, B> Expr name(A a, B b) { return result; }
GLTENSOR_BINARY(operator+, call(Op::add, a, b))
GLTENSOR_BINARY(operator-, call(Op::subtract, a, b))
GLTENSOR_BINARY(operator*, call(Op::multiply, a, b))
GLTENSOR_BINARY(operator/, call(Op::divide, a, b))
GLTENSOR_BINARY(operator<, call(Op::less, a, b))
GLTENSOR_BINARY(operator<=, call(Op::less_equal, a, b))
GLTENSOR_BINARY(operator>, call(Op::less, b, a))
GLTENSOR_BINARY(operator>=, call(Op::less_equal, b, a))
GLTENSOR_BINARY(equals, call(Op::equal, a, b))
GLTENSOR_BINARY(min, call(Op::minimum, a, b))
GLTENSOR_BINARY(max, call(Op::maximum, a, b))
#undef GLTENSOR_BINARY

inline Expr operator&&(Expr a, Expr b) { return call(Op::logical_and, a, b); }
inline Expr operator||(Expr a, Expr b) { return call(Op::logical_or, a, b); }
inline Expr operator!(Expr a) { return call(Op::logical_not, a); }
inline Expr operator-(Expr a) { return a.kind() == Kind::integer ? a * -1 : call(Op::negate, a); }

template <class A, class B>
requires ExprPair<A, B> Expr select(Expr condition, A a, B b) {
  const Expr model = the_term(a, b);
  return model.builder->apply(Op::select, {condition, like(model, a), like(model, b)});
}

/// `choices[index]`, or the last one for an index past the end.
inline Expr pick(Expr index, std::span<const Expr> choices) {
  Expr value = choices.back();
  for (auto i = std::ssize(choices) - 1; i-- > 0;) value = select(equals(index, i), choices[i], value);
  return value;
}

template <ExprLike Low, ExprLike High>
Expr clamp(Expr value, Low low, High high) {
  return min(max(value, low), high);
}

/// These two round down.
inline Expr quotient(Expr a, std::int64_t divisor) { return a.builder->quotient(a, divisor); }
inline Expr remainder(Expr a, std::int64_t divisor) { return a.builder->remainder(a, divisor); }

inline Expr to_float(Expr a) { return call(Op::to_float, a); }
inline Expr to_int(Expr a) { return call(Op::to_int, a); }
inline Expr in_range(Expr index, std::int64_t size) { return index >= 0 && index < size; }

/// The row-major index of `at`.
inline Expr flatten(Builder& builder, const Exprs& at, std::span<const std::int64_t> sizes) {
  Expr index = builder.integer(0);
  for (std::size_t axis = 0; axis < at.size(); ++axis) index = index * sizes[axis] + at[axis];
  return index;
}

/// The inverse of `flatten`. An index past the end gives a first coordinate past the end.
inline Exprs unflatten(Expr index, std::span<const std::int64_t> sizes) {
  Exprs at(sizes.size(), index.builder->integer(0));
  std::size_t first = 0;
  while (first < sizes.size() && sizes[first] == 1) ++first;
  for (std::size_t axis = sizes.size(); axis-- > first;) {
    at[axis] = axis == first ? index : remainder(index, sizes[axis]);
    index = quotient(index, sizes[axis]);
  }
  return at;
}

}  // namespace gltensor::graph
