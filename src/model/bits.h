// The bits of integers. Operands broadcast, and have one type.
#pragma once

#include "model/lowering.h"

namespace gltensor::model {

Tensor bit_and(const Tensor& a, const Tensor& b);
Tensor bit_xor(const Tensor& a, const Tensor& b);
inline Tensor bit_or(const Tensor& a, const Tensor& b) { return bit_xor(bit_xor(a, b), bit_and(a, b)); }
/// These two take `x` as unsigned. A shift by its whole width or more gives 0.
Tensor shift_left(const Tensor& x, const Tensor& places);
Tensor shift_right(const Tensor& x, const Tensor& places);
/// The same bits as another type of the same size.
Tensor bit_cast(const Tensor& x, DataType type);

}  // namespace gltensor::model
