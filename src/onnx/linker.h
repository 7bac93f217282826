#pragma once

#include "model/network.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// Expands a model's functions, and gives each node its operator. Throws `unsupported` with all that is, or else
/// `bad_file` or `limit_exceeded` for the first fault.
model::Network link(const ModelProto& proto, const model::Limits& limits);

}  // namespace gltensor::onnx
