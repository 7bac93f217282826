#pragma once

#include "core/host_data.h"
#include "gltensor/core/shape.h"
#include "tflite/flat.h"

namespace gltensor::tflite {

/// All the elements of a tensor, from those that are stored. Throws `bad_file`, or `limit_exceeded` past `steps`.
HostData densified(const HostData& stored, const Shape& shape, const Table& sparsity, Allowance& steps);

}  // namespace gltensor::tflite
