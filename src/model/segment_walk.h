// Going through a network whose shapes or branches depend on its data, to run it or to save it.
#pragma once

#include <list>
#include <string>

#include "model/recording.h"

namespace gltensor::model {

/// From the inputs of a segment's plan to its outputs.
using SegmentRun = std::function<std::vector<Tensor>(const std::vector<Tensor>& inputs)>;

/// A plan for as many layers as can be recorded from one place. Between two, the host reads what the next layer needs
/// to know. Each is compiled once for each set of shapes and of such values.
struct Segment {
  std::size_t end = 0;
  SegmentRun run{};  ///< Empty if it computes nothing.
  /// The values at its end, as they were recorded.
  std::vector<std::pair<ValueId, Item>> results{};
  /// For each tensor of those, and each input of the plan, a position among the tensors at its start and then the
  /// plan's outputs. A constant has none.
  std::vector<std::optional<std::size_t>> sources{};
  std::vector<std::size_t> inputs{};
  std::vector<Tensor> constants{};  ///< Those whose addresses are in its key.
};

/// By their keys, with the latest first.
using SegmentCache = std::list<std::pair<std::string, std::shared_ptr<Segment>>>;

class SegmentWalk : public Scope {
 public:
  /// Throws `unsupported` if it needs the values of a placeholder.
  Items go_through(const Network& network, Items values, const LayerSet& in_fp32);

  Items call(const Network& network, Items inputs) override;
  [[nodiscard]] bool is_recording() const override { return false; }
  Allowance& folding() override { return folding_; }

 protected:
  /// `device` is that of the placeholders, and may be null.
  SegmentWalk(SegmentCache& cache, const Network& network, std::shared_ptr<gl::Device> device);
  ~SegmentWalk() = default;

 private:
  virtual SegmentRun compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) = 0;

  void take_control(const Network& network, std::size_t index, Items& values, const LayerSet& in_fp32);
  /// Returns the layer that it has come to.
  std::size_t run_segment(const Network& network, std::size_t first, Items& values, const LayerSet& in_fp32);
  Segment record(const Network& network, std::size_t first, Items values, const LayerSet& in_fp32);

  SegmentCache& cache_;
  std::shared_ptr<gl::Device> device_;
  Allowance folding_;
  bool is_in_fp32_ = false;
};

}  // namespace gltensor::model
