// How the values of a loop come together. Their order does not matter, so a loop may be taken in pieces.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "graph/builder.h"

namespace gltensor::graph {

/// A value for each member of an accumulator. It stands for one element, or for several that have been combined.
using State = Exprs;

/// An accumulator whose members depend on each other, as a softmax's sum does on its maximum. All are of one kind.
struct Tuple {
  std::string_view name;      ///< A string literal.
  std::vector<Scalar> empty;  ///< The state of no elements.
  /// Of two states or more, any of which may be the empty one.
  std::function<State(std::span<const State> states)> merge;
};

class Combiner {
 public:
  Combiner(Op op = Op::add) : op_(op) {}  // NOLINT(google-explicit-constructor): an operation is the usual one
  explicit Combiner(Tuple tuple) : tuple_(std::make_shared<Tuple>(std::move(tuple))) {}

  [[nodiscard]] bool is_tuple() const { return tuple_ != nullptr; }
  [[nodiscard]] bool is(Op op) const { return op_ == op; }
  /// Of one that is no tuple.
  [[nodiscard]] Op op() const { return op_; }
  [[nodiscard]] std::string_view name() const { return tuple_ ? tuple_->name : to_string(op_); }
  [[nodiscard]] int members() const { return tuple_ ? static_cast<int>(tuple_->empty.size()) : 1; }

  /// Tuples are equal only if one is a copy of the other.
  bool operator==(const Combiner&) const = default;

  [[nodiscard]] State empty(Builder& builder, DataType type) const;
  /// Of one state or more.
  [[nodiscard]] State merge(std::span<const State> states) const;

 private:
  Op op_ = Op::accumulator;
  std::shared_ptr<const Tuple> tuple_;
};

/// The value that `combine` leaves anything unchanged with, and so the result of an empty loop.
Expr identity_of(Builder& builder, Op combine, DataType type);

}  // namespace gltensor::graph
