#include "runtime/layout_choice.h"

#include <algorithm>
#include <bit>

#include "kernels/kernel.h"

namespace gltensor::runtime {
namespace {

using graph::Stage;
using graph::Term;

constexpr std::uint32_t kOutputVariables = (1U << Shape::kMaxRank) - 1;
constexpr std::uint32_t kLoopVariables = kOutputVariables << graph::Reduce::kFirstLoopVariable;
constexpr std::uint32_t kImageVariables = 0xfU << Stage::kFirstImageVariable;

std::vector<const Term*> loads_of(const Stage& stage) {
  std::vector<const Term*> loads;
  for (const graph::TermId id : stage.terms()) {
    if (stage.formula[id].op == graph::Op::load) loads.push_back(&stage.formula[id]);
  }
  return loads;
}

/// The longest axis of a load's source that one of `variables` steps along, or -1.
int axis_along(const Stage& stage, const Term& load, std::uint32_t variables) {
  const Shape& shape = stage.sources[load.value]->shape;
  int best = -1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool steps = (kernels::stepping_variables(stage.formula, load.operands[axis]) & variables) != 0;
    if (steps && (best < 0 || shape[axis] >= shape[best])) best = axis;
  }
  return best;
}

/// The axis along which a load would best find its lanes, given that of the stage's output, or -1.
int wanted_axis(const Stage& stage, const Term& load, int output_lanes) {
  if (load.variables & kImageVariables) {
    // An image of one channel has no coordinate for it, but its pixels still belong side by side.
    const bool is_image = stage.sources[load.value] == stage.convolution->node->inputs[graph::Convolution::kImage];
    return is_image ? 1 : axis_along(stage, load, 1U << (Stage::kFirstImageVariable + 1));
  }
  return output_lanes < 0 ? -1 : axis_along(stage, load, 1U << output_lanes);
}

/// The axis of the output that runs along the lanes of the largest source whose layout is known, or -1.
int inherited_axis(const Stage& stage, const Layouts& layouts) {
  int axis = -1;
  std::int64_t largest = 0;
  for (const Term* load : loads_of(stage)) {
    const auto known = layouts.find(stage.sources[load->value].get());
    if (known == layouts.end() || known->second.lane_axis < 0 || known->second.shape.elements() <= largest) continue;
    const graph::TermId coordinate = load->operands[known->second.lane_axis];
    if (const std::uint32_t along = kernels::stepping_variables(stage.formula, coordinate) & kOutputVariables) {
      axis = static_cast<int>(std::bit_width(along)) - 1;
      largest = known->second.shape.elements();
    }
  }
  return axis;
}

/// From the outputs back: the lane axis that each tensor's own stage, or else a stage that reads it, does best with.
std::unordered_map<const graph::Node*, int> find_wishes(const std::vector<Stage>& stages, const Layouts& layouts) {
  std::unordered_map<const graph::Node*, int> wishes;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    int& wish = wishes.try_emplace(stage->output.get(), -1).first->second;
    if (stage->blocking.lanes >= 0) wish = stage->blocking.lanes;
    if (const auto fixed = layouts.find(stage->output.get()); fixed != layouts.end()) wish = fixed->second.lane_axis;
    const int lanes = wish;
    for (const Term* load : loads_of(*stage)) {
      if (const int axis = wanted_axis(*stage, *load, lanes); axis >= 0)
        wishes.emplace(stage->sources[load->value].get(), axis);
    }
  }
  return wishes;
}

}  // namespace

void choose_layouts(const std::vector<Stage>& stages, const Capabilities& capabilities,
                    const std::function<int(const Stage&)>& planes_of, Layouts& layouts) {
  const auto wishes = find_wishes(stages, layouts);
  const auto settle = [&](const graph::Node& node, graph::Blocking blocking, int most_planes = 1) {
    if (layouts.count(&node) == 0)
      layouts[&node] = kernels::choose_layout(node.shape, capabilities, blocking, most_planes);
  };
  for (const Stage& stage : stages) {
    const int wish = wishes.at(stage.output.get());
    settle(*stage.output, {wish >= 0 ? wish : inherited_axis(stage, layouts), stage.blocking.planes}, planes_of(stage));

    for (const Term* load : loads_of(stage)) {
      const graph::Node& source = *stage.sources[load->value];
      const auto wanted = wishes.find(&source);
      int axis =
          wanted != wishes.end() ? wanted->second : wanted_axis(stage, *load, layouts[stage.output.get()].lane_axis);
      if (axis < 0) axis = axis_along(stage, *load, kLoopVariables);
      settle(source, {.lanes = axis});
    }
    for (const graph::NodePtr& source : stage.sources) settle(*source, {});
  }
}

}  // namespace gltensor::runtime
