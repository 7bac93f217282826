// What the tables of all formats share, beside the public operators.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gltensor/gltensor.h"

namespace gltensor::model {

using Sizes = std::vector<std::int64_t>;

inline Sizes sizes_of(const Tensor& x) { return {x.shape().begin(), x.shape().end()}; }
/// From `first` up to but not including `end`.
Sizes axis_range(int first, int end);
/// `values` with axes of size 1 after its own, so that its first lines up with `axis` of a tensor of `rank` axes.
Tensor aligned(const Tensor& values, int axis, int rank);
/// `function` of `x` as float32, as the type of `x` again.
Tensor in_float32(const Tensor& x, const std::function<Tensor(const Tensor&)>& function);

}  // namespace gltensor::model
