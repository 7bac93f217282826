// What `compile`, `explain` and `save_plan` make of their arguments.
#pragma once

#include <vector>

#include "compiler/segment.h"
#include "gltensor/runtime/plan.h"

namespace gltensor::runtime {

struct PlanGraph {
  /// Throws `invalid_argument` for an input that is no placeholder, or is listed twice.
  PlanGraph(const std::vector<Tensor>& inputs, const std::vector<Tensor>& results, const Capabilities& capabilities);

  compiler::Graph graph;
  compiler::Segment segment;  ///< Without its work.
};

/// Throws as `compile` does.
compiler::Segment compile_segment(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                                  const Target& target, const compiler::Tuning& tuning);
/// A plan of that segment alone, whose inputs and outputs have no names.
compiler::PlanContents contents_of(compiler::Segment segment, const PlanOptions& options);

/// The values of a tensor that needs no GPU, or null.
graph::ValuesPtr constant_values(const graph::NodePtr& node);
/// Throws `invalid_argument` for a limit that is below what ES 3.0 guarantees.
void check_limits(const char* caller, const Capabilities& device);

}  // namespace gltensor::runtime
