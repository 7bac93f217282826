#include "compiler/layout_choice.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "graph/fold.h"

namespace gltensor::compiler {
namespace {

using graph::Stage;
using graph::Term;

/// The longest axis of a load's source that one of `variables` steps along, or -1.
int axis_along(const Stage& stage, const Term& load, std::uint32_t variables) {
  const Shape& shape = stage.sources[load.value]->shape;
  int best = -1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool steps = (stage.formula.stepping_variables(load.operands[axis]) & variables) != 0;
    if (steps && (best < 0 || shape[axis] >= shape[best])) best = axis;
  }
  return best;
}

/// The axis along which a load would best find its lanes, given that of the stage's output, or -1.
int wanted_axis(const Stage& stage, const Term& load, int output_lanes) {
  if (stage.blocking.is_dense && (load.variables & graph::kLoopVariables) != 0) {
    // The input of a convolution or a matrix product, which goes by its channels.
    const int along_lanes = output_lanes < 0 ? -1 : axis_along(stage, load, 1U << output_lanes);
    return along_lanes >= 0 && stage.blocking.lanes >= 0
               ? along_lanes
               : axis_along(stage, load, 1U << graph::Reduce::kFirstLoopVariable);
  }
  return output_lanes < 0 ? -1 : axis_along(stage, load, 1U << output_lanes);
}

/// The axis of the output that runs along the lanes of the largest source whose layout is known, or -1.
int inherited_axis(const Stage& stage, const Layouts& layouts) {
  int axis = -1;
  std::int64_t largest = 0;
  for (const Term* load : stage.loads()) {
    const auto known = layouts.find(stage.sources[load->value].get());
    if (known == layouts.end() || known->second.lane_axis < 0 || known->second.shape.elements() <= largest) continue;
    const graph::TermId coordinate = load->operands[known->second.lane_axis];
    if (const std::uint32_t along = stage.formula.stepping_variables(coordinate) & graph::kOutputVariables) {
      axis = static_cast<int>(std::bit_width(along)) - 1;
      largest = known->second.shape.elements();
    }
  }
  return axis;
}

/// One row, for a list such as a bias. Nothing draws to it, so it need not be square.
std::optional<Layout> list_layout(const graph::Node& node, const Capabilities& capabilities) {
  const Shape& shape = node.shape;
  const auto* longest = std::max_element(shape.begin(), shape.end());
  const std::int64_t texels = ceil_div(shape.elements(), kLanes);
  if (!has_host_values(node) || shape.rank() == 0 || *longest != shape.elements() ||
      texels > capabilities.max_texture_size) {
    return std::nullopt;
  }
  return Layout{
      .shape = shape, .lane_axis = static_cast<int>(longest - shape.begin()), .across = static_cast<int>(texels)};
}

/// From the outputs back: the lane axis that each tensor's own stage, or else a stage that reads it, does best with.
/// In conv(transpose(x)), the convolution prefers its input's channels, and passes that on to the axis of x that they
/// are.
std::unordered_map<const graph::Node*, int> preferred_lane_axes(const std::vector<Stage>& stages,
                                                                const Layouts& layouts) {
  std::unordered_map<const graph::Node*, int> preferred;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    int& preference = preferred.try_emplace(stage->output.get(), -1).first->second;
    if (stage->blocking.lanes >= 0) preference = stage->blocking.lanes;
    if (const auto fixed = layouts.find(stage->output.get()); fixed != layouts.end())
      preference = fixed->second.lane_axis;
    const int lanes = preference;
    for (const Term* load : stage->loads()) {
      if (const int axis = wanted_axis(*stage, *load, lanes); axis >= 0)
        preferred.emplace(stage->sources[load->value].get(), axis);
    }
  }
  return preferred;
}

}  // namespace

void choose_layouts(const std::vector<Stage>& stages, const std::vector<Method>& methods,
                    const Capabilities& capabilities, Layouts& layouts) {
  const auto preferred = preferred_lane_axes(stages, layouts);
  // The fragments of a bank take neighbouring pixels, which an atlas has side by side whatever the tensor's axes are.
  std::unordered_set<const graph::Node*> read_by_bank;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    for (const Term* load : methods[i].block ? stages[i].loads() : std::vector<const Term*>()) {
      if (load->variables & graph::kLoopVariables) read_by_bank.insert(stages[i].sources[load->value].get());
    }
  }
  const auto assign = [&](const graph::Node& node, graph::Blocking blocking, CellShape cell = {}) {
    if (layouts.count(&node) != 0) return;
    std::optional<Layout> atlas;
    if (read_by_bank.count(&node) != 0 && blocking.lanes >= 0 && !is_picture(node.shape, capabilities)) {
      atlas = atlas_layout(node.shape, capabilities, blocking, cell);
    }
    layouts[&node] = atlas ? *atlas : choose_layout(node.shape, capabilities, blocking, cell);
  };
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    const int preference = preferred.at(stage.output.get());
    assign(*stage.output, {preference >= 0 ? preference : inherited_axis(stage, layouts), stage.blocking.planes},
           methods[i].cell);

    if (const auto weights = find_weights(stage)) {
      const graph::Node& source = *stage.sources[weights->source];
      if (const auto rows = row_layout(source.shape, capabilities, weights->lane_axis)) layouts.emplace(&source, *rows);
    }
    for (const Term* load : stage.loads()) {
      const graph::Node& source = *stage.sources[load->value];
      const auto wanted = preferred.find(&source);
      int axis =
          wanted != preferred.end() ? wanted->second : wanted_axis(stage, *load, layouts[stage.output.get()].lane_axis);
      if (axis < 0) axis = axis_along(stage, *load, graph::kLoopVariables);
      if (const auto row = list_layout(source, capabilities)) layouts.emplace(&source, *row);
      assign(source, {.lanes = axis});
    }
    for (const graph::NodePtr& source : stage.sources) assign(*source, {});
  }
}

}  // namespace gltensor::compiler
