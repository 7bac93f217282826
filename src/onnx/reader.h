#pragma once

#include <string_view>

#include "onnx/tensor_reader.h"

namespace gltensor::onnx {

/// Reads a model's messages, and judges nothing but their encoding and their tensors.
ModelProto read_model(std::string_view bytes, const DataFolder& folder, const model::Limits& limits);

}  // namespace gltensor::onnx
