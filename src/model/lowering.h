// What the tables of all formats share, beside the public operators.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gltensor/gltensor.h"
#include "ops/composed.h"

namespace gltensor::model {

using composed::angle_of;
using composed::element;
using composed::stacked;
using Sizes = std::vector<std::int64_t>;

inline Sizes sizes_of(const Tensor& x) { return {x.shape().begin(), x.shape().end()}; }
/// From `first` up to but not including `end`.
Sizes axis_range(int first, int end);
/// `values` with axes of size 1 after its own, so that its first lines up with `axis` of a tensor of `rank` axes.
Tensor aligned(const Tensor& values, int axis, int rank);
/// `function` of `x` as float32, as the type of `x` again.
Tensor in_float32(const Tensor& x, const std::function<Tensor(const Tensor&)>& function);
/// `x` with one axis taken out of its place and put at another.
Tensor moved(const Tensor& x, int from, int to);
/// The positions along an axis of `size`, to broadcast along `axis` of `rank` axes.
Tensor positions(std::int64_t size, int axis = 0, int rank = 1);
/// `x` with the start of each line along `axis` the other way round. `lengths` says how much, along `batch_axis`.
Tensor reversed_within(const Tensor& x, int axis, const Tensor& lengths, int batch_axis);
inline Tensor as_real(const Tensor& x) { return cast(x, DataType::float32); }
inline Tensor as_int(const Tensor& x) { return cast(x, DataType::int32); }
inline Tensor list_of(const Sizes& values) { return Tensor::constant({std::ssize(values)}, values); }

}  // namespace gltensor::model
