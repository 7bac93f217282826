#include "runtime/plan_graph.h"

#include <unordered_set>

#include "graph/fold.h"
#include "runtime/access.h"

namespace gltensor::runtime {

using graph::NodePtr;

PlanGraph::PlanGraph(const std::vector<Tensor>& inputs, const std::vector<Tensor>& results,
                     const Capabilities& capabilities)
    : graph{.inputs = Access::nodes(inputs), .repeated = true} {
  std::unordered_set<const graph::Node*> seen;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!graph.inputs[i]->as<graph::Placeholder>()) {
      fail(ErrorCode::invalid_argument, "compile: input {} is not a placeholder; make it with Tensor::input", i);
    }
    if (!seen.insert(graph.inputs[i].get()).second)
      fail(ErrorCode::invalid_argument, "compile: input {} is listed twice", i);
  }
  const std::vector<NodePtr> wanted = Access::nodes(results);
  for (const NodePtr& output : wanted) {
    outputs.push_back({as_constant(output), graph.outputs.size(), output->shape, output->type});
    if (outputs.back().constant) continue;
    // A last reshape needs no pass, unless the result has to be a picture so that it can go into a texture.
    graph.outputs.push_back(compiler::is_picture(output->shape, capabilities) ? output : without_reshape(output));
  }
  const auto inputs_of = [](const graph::Node& node) { return node.varies ? node.inputs : std::vector<NodePtr>(); };
  for (const NodePtr& node : sorted(wanted, inputs_of)) {
    if (const auto* map = node->as<graph::Map>(); map && map->index_bounds) index_bounds.push_back(*map->index_bounds);
  }
}

PassInfo info_of(const compiler::Blueprint::Pass& pass, const Shape& shape) {
  return {.name = pass.name,
          .shape = shape,
          .draws = count_of(pass.launches),
          .operations = pass.operations,
          .work = pass.work(),
          .layers = pass.layers,
          .estimated_seconds = pass.time * 1e-6};
}

gl::Device* common_device(const char* caller, const std::vector<NodePtr>& nodes, gl::Device* device) {
  for (const NodePtr& node : nodes) {
    gl::Device* own = node->device.get();
    if (own && device && own != device)
      fail(ErrorCode::wrong_context, "{}: the tensors belong to different contexts", caller);
    if (own) device = own;
  }
  return device;
}

NodePtr as_constant(const NodePtr& node) {
  if (node->shape.elements() == 0) return graph::constant(node->shape, std::make_shared<graph::Values>(node->type, 0));
  return node->is_constant() ? graph::constant(node->shape, graph::fold(node)) : nullptr;
}

}  // namespace gltensor::runtime
