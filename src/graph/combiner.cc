#include "graph/combiner.h"

#include <cmath>

#include "graph/expr.h"

namespace gltensor::graph {

State Combiner::empty(Builder& builder, DataType type) const {
  if (!tuple_) return {identity_of(builder, op_, type)};
  State state;
  for (const Scalar member : tuple_->empty) state.push_back(builder.literal(kind_of(type), member));
  return state;
}

State Combiner::merge(std::span<const State> states) const {
  if (states.size() == 1) return states[0];
  if (tuple_) return tuple_->merge(states);
  // As a tree, so that the operations need not wait for each other.
  const Expr first = merge(states.first(states.size() / 2))[0];
  return {call(op_, first, merge(states.subspan(states.size() / 2))[0])};
}

Expr identity_of(Builder& builder, Op combine, DataType type) {
  const Kind kind = kind_of(type);
  if (combine == Op::add || combine == Op::logical_or) return builder.number(kind, 0);
  if (combine == Op::multiply || combine == Op::logical_and) return builder.number(kind, 1);
  const bool highest = combine == Op::minimum;
  if (kind == Kind::floating) return builder.number(kind, highest ? HUGE_VAL : -HUGE_VAL);
  if (type == DataType::uint8) return builder.integer(highest ? UINT8_MAX : 0);
  if (type == DataType::int16) return builder.integer(highest ? INT16_MAX : INT16_MIN);
  if (type == DataType::int8) return builder.integer(highest ? INT8_MAX : INT8_MIN);
  if (type == DataType::int64) return builder.integer(highest ? INT64_MAX : INT64_MIN);
  return builder.integer(highest ? INT32_MAX : INT32_MIN);
}

}  // namespace gltensor::graph
