#pragma once

#include <string_view>

#include "model/network.h"
#include "onnx/tensor_reader.h"

namespace gltensor::onnx {

/// Throws as `Model::load` does.
model::Network load_network(std::string_view bytes, const DataFolder& folder, const model::Limits& limits = {});

}  // namespace gltensor::onnx
