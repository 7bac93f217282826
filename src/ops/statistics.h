#pragma once

#include "ops/tuples.h"

namespace gltensor::ops {

/// Reductions of one tensor over some of its axes. Each result keeps those axes with size 1, so that it broadcasts
/// back, and is in the accumulator's type, so that it neither overflows nor rounds before it is used.
class Statistics {
 public:
  /// What is combined, from an element of the tensor and its coordinates.
  using Summand = std::function<Expr(Recorder& recorder, Expr value, const Exprs& at)>;

  /// The same for a tuple.
  using StateOf = std::function<State(Expr value, const Exprs& at)>;

  /// No axes means all.
  Statistics(const Call& op, NodePtr x, const Ints& axes);

  [[nodiscard]] const NodePtr& input() const { return x_; }
  [[nodiscard]] std::int64_t count() const;

  [[nodiscard]] NodePtr reduce(Op combine, DataType type, const Summand& summand) const;
  [[nodiscard]] NodePtr reduce(Op combine) const;
  [[nodiscard]] NodePtr mean() const;

  /// Its first axis counts the members, and the rest are those that are not reduced.
  [[nodiscard]] NodePtr accumulate(graph::Tuple tuple, DataType type, const StateOf& state_of) const;
  /// The members of such a tensor that belong to an element of the input.
  [[nodiscard]] State members(Recorder& recorder, const NodePtr& tuples, Exprs at) const;
  /// A statistic that `function` makes from them.
  [[nodiscard]] NodePtr from_members(const NodePtr& tuples, DataType type,
                                     const std::function<Expr(const State&)>& function) const;

  /// A statistic that `function` makes from others.
  [[nodiscard]] NodePtr derive(const std::vector<NodePtr>& statistics, DataType type,
                               const std::function<Expr(const Exprs&)>& function) const;
  /// A statistic as the operator's result.
  [[nodiscard]] Tensor finish(const NodePtr& statistic, DataType type, bool keep_dims) const;

 private:
  [[nodiscard]] Sizes loops() const;
  /// Coordinates without those of the reduced axes.
  template <class T>
  [[nodiscard]] std::vector<T> others(std::vector<T> all) const;

  Call op_;
  NodePtr x_;
  std::vector<int> axes_;
  Sizes kept_;
};

}  // namespace gltensor::ops
