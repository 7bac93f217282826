#pragma once

#include <unordered_set>
#include <vector>

#include "graph/node.h"
#include "model/network.h"

namespace gltensor::model {

/// In quotes, for a message.
std::string names_of(const std::vector<TensorInfo>& ports);
/// Throws unless there is a tensor for each input, of its type and its fixed sizes.
void check_inputs(const Network& network, const std::vector<Tensor>& inputs);

/// A flag for each of a network's layers. Those that it lacks are false.
using LayerSet = std::vector<bool>;

/// One call of a network's operators on some inputs, a layer at a time.
class Recording {
 public:
  Recording(const Network& network, const std::vector<Tensor>& inputs, LayerSet in_fp32 = {});

  [[nodiscard]] bool done() const { return next_ == network_.layers.size(); }
  /// Records the next layer, and returns it.
  const Layer& advance();
  /// A value that has been recorded and is still needed. It may be replaced by an equal one.
  Tensor& value(ValueId id) { return values_[id]; }
  /// Records what is left, and returns the outputs.
  std::vector<Tensor> finish();

 private:
  void record(const Layer& layer);
  graph::NodePtr assign_constant(const graph::NodePtr& constant, const Value& value);

  const Network& network_;
  std::vector<Tensor> values_;
  LayerSet in_fp32_;
  graph::NodePtr gpu_input_;  // any that is not a constant
  std::size_t next_ = 0;
  Allowance folding_;
  std::unordered_set<graph::NodePtr> counted_;
};

}  // namespace gltensor::model
