#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/network.h"
#include "onnx/operators.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// The graph of an attribute. Its inputs are its own, and then the values that it takes from the graph around it.
struct Body {
  std::shared_ptr<const model::Network> network;
  std::size_t own_inputs = 0;
  std::size_t first_capture = 0;  ///< Among the node's `captures`.
};

/// A node with its row of the table, its values numbered, and the attributes of the function call that it is in.
struct BoundNode {
  std::string label;  ///< As messages name it.
  const Operator* op = nullptr;
  std::int64_t opset = 0;
  std::vector<model::ValueId> inputs{};
  std::vector<model::ValueId> outputs{};
  Attributes attributes{};
  std::map<std::string, Body, std::less<>> bodies{};
  std::vector<model::ValueId> captures{};  ///< Its layer has these after its inputs.
  std::vector<Guest> guests{};             ///< One for each input, or none if none is one.
  Guest result = Guest::none;
};

/// The layer that runs a node.
model::Layer layer_of(BoundNode node);

}  // namespace gltensor::onnx
