#pragma once

#include <unordered_set>
#include <vector>

#include "graph/node.h"
#include "onnx/program.h"

namespace gltensor::onnx {

/// Throws unless there is a tensor for each input, of its type and its fixed sizes.
void check_inputs(const Program& program, const std::vector<Tensor>& inputs);

/// One call of a program's operators on some inputs, a step at a time.
class Recording {
 public:
  Recording(const Program& program, const std::vector<Tensor>& inputs);

  [[nodiscard]] bool done() const { return next_ == program_.steps.size(); }
  /// Records the next step, and returns it.
  const Step& advance();
  /// A value that has been recorded and is still needed. It may be replaced by an equal one.
  Tensor& value(ValueId id) { return values_[id]; }
  /// Records what is left, and returns the outputs.
  std::vector<Tensor> finish();

 private:
  void record(const Step& step);
  void count_folding(const graph::NodePtr& constant);

  const Program& program_;
  std::vector<Tensor> values_;
  std::size_t next_ = 0;
  Allowance folding_;
  std::unordered_set<graph::NodePtr> counted_;
};

}  // namespace gltensor::onnx
