// Losses, which a model may compute with no training.
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

Tensor negative_log_likelihood(const Arguments& node, const Tensor& log_odds) {
  const Tensor target = cast(node.tensor("target"), DataType::int64);
  const Tensor counts =
      node.has("ignore_index") ? target != node.integer("ignore_index") : full(target.shape(), 1, DataType::boolean);
  const Tensor index = where(counts, target, 0);
  const Tensor weights =
      where(counts, node.has("weight") ? Operand(gather(as_real(node.tensor("weight")), index)) : Operand(1.0), 0.0);
  Tensor loss = where(counts, -squeeze(gather_elements(log_odds, unsqueeze(index, 1), 1), 1) * weights, 0);
  if (node.mode("reduction") != "none") loss = sum(loss);
  return cast(node.mode("reduction") == "mean" ? loss / sum(weights) : loss, node.x().type());
}

Results import_cross_entropy(const Arguments& node) {
  const Tensor log_odds = log_softmax(as_real(node.x()), 1);
  return std::vector{negative_log_likelihood(node, log_odds), cast(log_odds, node.x().type())};
}

}  // namespace

Operators loss_operators() {
  using Node = const Arguments&;
  return {
      {"NegativeLogLikelihoodLoss", 12, "x target weight?", "ignore_index reduction=mean|none|sum",
       [](Node node) { return negative_log_likelihood(node, as_real(node.x())); }},
      {"SoftmaxCrossEntropyLoss", 12, "x target weight?", "ignore_index reduction=mean|none|sum", import_cross_entropy},
  };
}

}  // namespace gltensor::onnx
