#pragma once

#include <set>
#include <string_view>

#include "model/limits.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// The values that a graph, or one inside it, reads and does not define. They point into the graph.
std::set<std::string_view> free_names(const GraphProto& graph, Allowance& entries);

}  // namespace gltensor::onnx
