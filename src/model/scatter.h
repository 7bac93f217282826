#pragma once

#include "model/lowering.h"

namespace gltensor::model {

/// What becomes of an element that has updates. With `replace`, the last one counts.
enum class Merge { replace, add, multiply, largest, smallest };

/// `x` with `updates` at `indices` along an axis. The last two have one shape, which is within that of `x` along the
/// other axes. A negative index counts from the end.
///
/// A shader cannot write to where it likes, so each element looks through the indices of its line. Constant indices
/// are turned round on the host instead, and leave a plain gather.
Tensor scatter_elements(const Tensor& x, const Tensor& indices, const Tensor& updates, int axis, Merge merge);
/// The last axis of `indices` holds coordinates of slices of `x`.
Tensor scatter_nd(const Tensor& x, const Tensor& indices, const Tensor& updates, Merge merge);

}  // namespace gltensor::model
