// Bounds on the integers of a formula when they have 64 bits, which show where 32 are enough.
#pragma once

#include <cmath>
#include <vector>

#include "core/host_data.h"
#include "graph/formula.h"

namespace gltensor::graph {

/// A bound is infinite where it would be too large for a double to hold exactly.
struct Interval {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  [[nodiscard]] bool fits_word() const { return low >= INT32_MIN && high <= INT32_MAX; }
};

Interval interval_of(DataType type);
Interval interval_of(const HostData& integers);
/// Of the total that `steps` values from `each` combine to.
Interval interval_of_total(Op combine, Interval each, std::int64_t steps);
/// One for each term. Only those of the integers mean anything. `sources` has one for each that is loaded.
std::vector<Interval> intervals_of(const Formula& formula, const std::vector<Interval>& sources);

}  // namespace gltensor::graph
