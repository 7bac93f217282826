#pragma once

#include "ops/support.h"

namespace gltensor::ops {

/// Reductions of one tensor over some of its axes. Each result keeps those axes with size 1, so that it broadcasts
/// back, and is in the accumulator's type, so that it neither overflows nor rounds before it is used.
class Statistics {
 public:
  /// What is combined, from an element of the tensor and its coordinates.
  using Summand = std::function<Expr(Recorder& recorder, Expr value, const Exprs& at)>;

  /// No axes means all.
  Statistics(const Call& op, NodePtr x, const Ints& axes);

  [[nodiscard]] const NodePtr& input() const { return x_; }
  [[nodiscard]] std::int64_t count() const;

  [[nodiscard]] NodePtr reduce(Op combine, DataType type, const Summand& summand) const;
  [[nodiscard]] NodePtr reduce(Op combine) const;
  [[nodiscard]] NodePtr mean() const;
  [[nodiscard]] NodePtr variance(const NodePtr& mean) const;
  /// The sum of `exp(x - shift)`.
  [[nodiscard]] NodePtr sum_of_exp(const NodePtr& shift) const;

  /// A statistic that `function` makes from others.
  [[nodiscard]] NodePtr derive(const std::vector<NodePtr>& statistics, DataType type,
                               const std::function<Expr(const Exprs&)>& function) const;
  /// A statistic as the operator's result.
  [[nodiscard]] Tensor finish(const NodePtr& statistic, DataType type, bool keep_dims) const;

 private:
  Call op_;
  NodePtr x_;
  std::vector<int> axes_;
  Sizes kept_;
};

}  // namespace gltensor::ops
