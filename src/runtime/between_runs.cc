// What a plan's caller does between its runs, for models and saved plans alike.
#include <algorithm>

#include "graph/box.h"
#include "runtime/access.h"

namespace gltensor::runtime {

std::optional<std::vector<Tensor>> with_state_fed_back(const std::vector<TensorInfo>& ports, std::vector<Tensor> inputs,
                                                       const std::vector<Tensor>& outputs) {
  constexpr std::int64_t kLargestState = std::int64_t{1} << 18;
  if (inputs.size() < 2 || outputs.size() < 2) return std::nullopt;
  std::vector<bool> is_taken(outputs.size());
  std::size_t pairs = 0;
  for (std::size_t i = inputs.size(); i-- > 0 && pairs + 1 < std::min(inputs.size(), outputs.size());) {
    if (ports[i].decides_shapes || !is_floating(inputs[i].type()) || inputs[i].shape().elements() > kLargestState)
      continue;
    for (std::size_t k = outputs.size(); k-- > 0;) {
      if (is_taken[k] || outputs[k].shape() != inputs[i].shape() || outputs[k].type() != inputs[i].type()) continue;
      inputs[i] = outputs[k];
      is_taken[k] = true;
      ++pairs;
      break;
    }
  }
  return pairs > 0 ? std::optional(std::move(inputs)) : std::nullopt;
}

graph::NodePtr without_padding(const graph::NodePtr& node, int axis, std::int64_t count) {
  graph::Box box = graph::Box::all_of(node->shape);
  count = std::clamp<std::int64_t>(count, 0, node->shape[axis]);
  box.size[axis] = count;
  return graph::constant(Shape(box.size),
                         std::make_shared<graph::Values>(values_in(*host_values(node), node->shape, box)));
}

}  // namespace gltensor::runtime
