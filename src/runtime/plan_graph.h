// What `compile` and `explain` make of their arguments.
#pragma once

#include <vector>

#include "compiler/compile.h"
#include "gltensor/runtime/plan.h"

namespace gltensor::runtime {

/// One of a plan's outputs, as its user sees it.
struct PlanOutput {
  graph::NodePtr constant;  ///< Or else it is the graph's output `index`, reshaped.
  std::size_t index;
  Shape shape;
  DataType type;
};

struct PlanGraph {
  /// Throws `invalid_argument` for an input that is no placeholder, or is listed twice.
  PlanGraph(const std::vector<Tensor>& inputs, const std::vector<Tensor>& results, const Capabilities& capabilities);

  compiler::Graph graph;
  std::vector<PlanOutput> outputs;
  std::vector<graph::IndexBounds> index_bounds;
};

PassInfo info_of(const compiler::Blueprint::Pass& pass, const Shape& shape);

/// The values of a tensor that needs no GPU, or null.
graph::NodePtr as_constant(const graph::NodePtr& node);
/// The device of those of `nodes` that have one. It starts as `device`, which may be null. Throws `wrong_context`.
gl::Device* common_device(const char* caller, const std::vector<graph::NodePtr>& nodes, gl::Device* device = nullptr);

}  // namespace gltensor::runtime
