#pragma once

#include <string>
#include <vector>

#include "model/network.h"
#include "onnx/operators.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// A node with its row of the table, its values numbered, and the attributes of the function call that it is in.
struct BoundNode {
  std::string label;  ///< As messages name it.
  const Operator* op = nullptr;
  std::int64_t opset = 0;
  std::vector<model::ValueId> inputs{};
  std::vector<model::ValueId> outputs{};
  Attributes attributes{};
};

}  // namespace gltensor::onnx
