// Values of more axes than a tensor has, which exporters make between two reshapes to shuffle blocks about.
#pragma once

#include "onnx/arguments.h"

namespace gltensor::onnx {

/// Whether the node makes such a value from a tensor.
bool makes_many_axes(const Arguments& node);
/// Throws `limit_exceeded` unless the node only reshapes, transposes, or gives a shape.
Results import_with_many_axes(const Arguments& node);

}  // namespace gltensor::onnx
