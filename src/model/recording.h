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
class Recording final : Scope {
 public:
  /// Throws as `check_inputs` does.
  Recording(const Network& network, const std::vector<Tensor>& inputs, LayerSet in_fp32 = {});
  /// Goes on at a layer, from the values that are there by then. It supplies the weights.
  Recording(const Network& network, Items values, std::size_t next, LayerSet in_fp32);

  [[nodiscard]] std::size_t next() const { return next_; }
  [[nodiscard]] bool done() const { return next_ == network_.layers.size(); }
  /// Records the next layer, and returns it. Throws `unbound` if that needs the values of a placeholder.
  const Layer& advance();
  /// Records up to the first such layer, and returns whether there was none.
  [[nodiscard]] bool advance_while_decided();
  /// A value that has been recorded and is still needed. It may be replaced by an equal one.
  Item& value(ValueId id) { return values_[id]; }
  /// Once it is done. They may have padding.
  [[nodiscard]] Items outputs() const;
  /// Records what is left, and returns the outputs. Throws as `advance` does.
  std::vector<Tensor> finish();

 private:
  struct Budget {
    Allowance folding;
    Allowance layers;
    std::unordered_set<graph::NodePtr> counted{};
  };

  Items call(const Network& network, Items inputs) override;
  Tensor as_data(const Tensor& x) override { return x; }
  [[nodiscard]] bool is_recording() const override { return true; }
  Allowance& folding() override { return budget_->folding; }

  void step();
  Items lower(const Layer& layer, Items inputs);
  void record(const Layer& layer);
  graph::NodePtr assign_constant(const graph::NodePtr& constant, const Value& value);

  const Network& network_;
  Items values_;
  LayerSet in_fp32_;
  graph::NodePtr gpu_input_;  // any that is not a constant
  std::size_t next_ = 0;
  std::shared_ptr<Budget> budget_;  // with the recordings of the networks that it calls
};

/// Each of `settings` that is a tensor is taken in place of its placeholder. Nothing if it takes several segments.
std::optional<Recorded> record_whole(const Network& network, std::vector<Tensor> placeholders,
                                     std::vector<Tensor> settings, const LayerSet& in_fp32);

/// The values of a layer's inputs.
Items inputs_of(const Layer& layer, const Items& values);
/// Notes a layer's results, and drops the values that nothing after it needs.
void store_results(const Network& network, std::size_t layer, Items results, Items& values);
/// Throws `bad_file` unless it is a tensor of the type that the model declares for that output.
void check_output(const TensorInfo& info, const Item& output);

}  // namespace gltensor::model
