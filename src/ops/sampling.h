// Weighted sums of neighbouring elements, which all resampling comes to.
#pragma once

#include <vector>

#include "gltensor/runtime/resampling.h"
#include "ops/support.h"

namespace gltensor::ops {

/// The neighbours along one axis. A lone neighbour needs no weight, and then has none.
struct AxisTaps {
  int axis;
  Exprs indices{};
  Exprs weights{};
};

/// The sum of `x` over every combination of the axes' taps; its other coordinates are those in `at`.
/// A tap whose weight is zero has no effect, whatever it holds.
Expr weighted_sum(Recorder& recorder, const NodePtr& x, Exprs at, std::span<const AxisTaps> axes);

/// Float `x` at `positions` along its last axes, where element `i` lies at `i`.
Expr sample(Recorder& recorder, const NodePtr& x, const Exprs& at, const Exprs& positions,
            const SampleOptions& options);

/// Keys's cubic at a distance below 1, and at one from 1 to 2.
template <class Number>
Number cubic_near(Number distance, double a) {
  return (distance * (a + 2) - (a + 3)) * distance * distance + 1;
}
template <class Number>
Number cubic_far(Number distance, double a) {
  return (distance - 1) * (distance - 2) * (distance - 2) * a;
}

}  // namespace gltensor::ops
