// Importers that those of fused operators build on.
#pragma once

#include "onnx/arguments.h"

namespace gltensor::onnx {

Tensor import_gemm(const Arguments& node);
/// Over `axis`, which counts from 0, and all after it.
Tensor root_mean_square_norm(const Tensor& x, const Tensor& scale, int axis, float epsilon);

}  // namespace gltensor::onnx
