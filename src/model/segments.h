// Running a network whose shapes or branches depend on its data.
#pragma once

#include <list>
#include <string>

#include "model/recording.h"

namespace gltensor::model {

/// A segment is a plan for as many layers as can be recorded from one place. Between two, the host reads what the next
/// layer needs to know. Each is compiled once for each set of shapes and of such values.
class Segments {
 public:
  explicit Segments(const PlanOptions& options) : options_(options) {}

  /// Those of `inputs` that are constants count as settings, and each new value of them has segments of its own.
  std::vector<Tensor> run(GLContext& context, const Network& network, const LayerSet& in_fp32,
                          const std::vector<Tensor>& inputs);

 private:
  class Run;

  struct Segment {
    std::size_t end = 0;
    std::optional<Plan> plan{};
    /// The values at its end, as they were recorded.
    std::vector<std::pair<ValueId, Item>> results{};
    /// For each tensor of those, and each input of the plan, a position among the tensors at its start and then the
    /// plan's outputs. A constant has none.
    std::vector<std::optional<std::size_t>> sources{};
    std::vector<std::size_t> inputs{};
    std::vector<Tensor> constants{};  ///< Those whose addresses are in its key.
  };

  PlanOptions options_;
  std::list<std::pair<std::string, std::shared_ptr<Segment>>> segments_;  // the latest first
};

}  // namespace gltensor::model
