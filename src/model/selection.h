// Results whose number depends on data.
#pragma once

#include "model/lowering.h"
#include "model/scope.h"

namespace gltensor::model {

/// The int32 positions of a list's true values, in order, and at most `most` of them.
Item positions_of(const Tensor& flags, std::int64_t most = Shape::kMaxElements);
/// [count, rank] int64: the coordinates of what is not zero.
Item coordinates_of(const Tensor& x);

struct Distinct {
  Item first;      ///< Where each distinct row first occurs.
  Item counts;     ///< How often.
  Tensor inverse;  ///< For each row, which of those it is.
};
/// Of a matrix's rows, in ascending order if `sorted`, and otherwise as they come. All are int32.
Distinct distinct_rows(const Tensor& x, bool sorted);

}  // namespace gltensor::model
