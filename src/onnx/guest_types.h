// ONNX's types that tensors lack.
//
// uint16 lies in an int32 and uint32 in an int64, by value, and uint64 in an int64, by its bits. A double that is a
// constant is the int64 of its bits, so that moving it is exact, and its arithmetic is done here on the host. A double
// that is data is a float32, and may only be moved and cast.
#pragma once

#include "model/refusals.h"
#include "onnx/bound_node.h"

namespace gltensor::onnx {

/// What a node's first result is. It needs the node's `guests`.
Guest guest_result_of(const BoundNode& node);
/// Notes a node whose operator cannot take its guests. `varies` is whether it depends on the model's inputs.
void check_guests(const BoundNode& node, bool varies, model::Refusals& refusals);
Results import_with_guests(const BoundNode& node, model::Items& inputs, model::Scope& scope);

/// Integers, wrapped into an unsigned guest.
Tensor as_guest(const Tensor& x, Guest guest);
Tensor cast_double(const Tensor& x, DataType type);

}  // namespace gltensor::onnx
