#pragma once

#include "model/refusals.h"
#include "tflite/operators.h"
#include "tflite/tensors.h"

namespace gltensor::tflite {

/// One of a file's operators, with its row of the table. It refers to nothing in the file.
struct Node {
  std::string label;  ///< As messages name it.
  const Operator* op = nullptr;
  std::vector<std::shared_ptr<const Declared>> inputs{};  ///< Null for one that is omitted.
  std::vector<std::shared_ptr<const Declared>> outputs{};
  Settings options{};  ///< All of the row's.
  /// The subgraphs that its options name, in their order, or else its row's steps.
  std::vector<std::shared_ptr<const model::Network>> networks{};
};

/// Fills in `node.options`, and notes those that are not supported.
void read_options(const Table& op, Node& node, Allowance& entries, model::Refusals& refusals);
/// The layer that runs a node.
model::Layer layer_of(Node node, const std::vector<model::ValueId>& inputs, const std::vector<model::ValueId>& outputs);

}  // namespace gltensor::tflite
