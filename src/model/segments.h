// Running a network whose shapes or branches depend on its data.
#pragma once

#include "model/segment_walk.h"

namespace gltensor::model {

/// The segments that a network has needed lately.
class Segments {
 public:
  explicit Segments(const PlanOptions& options) : options_(options) {}

  /// Those of `inputs` that are constants count as settings, and each new value of them has segments of its own.
  std::vector<Tensor> run(GLContext& context, const Network& network, const LayerSet& in_fp32,
                          const std::vector<Tensor>& inputs);

 private:
  PlanOptions options_;
  SegmentCache cache_;
};

}  // namespace gltensor::model
