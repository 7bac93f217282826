#include "compiler/lane_choice.h"

#include <algorithm>
#include <bit>

#include "compiler/weights.h"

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

/// The axis of the output that runs along the lanes of the largest source whose own is known, or -1.
int inherited_axis(const Stage& stage, const LaneAxes& axes) {
  int axis = -1;
  std::int64_t largest = 0;
  for (const Term* load : stage.loads()) {
    const auto known = axes.find(stage.sources[load->value].get());
    if (known == axes.end() || known->second < 0 || known->first->shape.elements() <= largest) continue;
    const graph::TermId coordinate = load->operands[known->second];
    if (const std::uint32_t along = stage.formula.stepping_variables(coordinate) & graph::kOutputVariables) {
      axis = static_cast<int>(std::bit_width(along)) - 1;
      largest = known->first->shape.elements();
    }
  }
  return axis;
}

/// From the outputs back: the lane axis that each tensor's own stage, or else a stage that reads it, does best with.
/// In conv(transpose(x)), the convolution prefers its input's channels, and passes that on to the axis of x that they
/// are.
LaneAxes preferred_lane_axes(const std::vector<Stage>& stages, const Layouts& layouts) {
  LaneAxes preferred;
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

LaneAxes choose_lane_axes(const std::vector<Stage>& stages, const Layouts& fixed, const Capabilities& capabilities) {
  const LaneAxes preferred = preferred_lane_axes(stages, fixed);
  LaneAxes axes;
  for (const auto& [node, layout] : fixed) axes[node] = layout.lane_axis;
  const auto assign = [&](const graph::Node& node, int axis) {
    if (is_picture(node.shape, capabilities)) axis = 2;
    axes.emplace(&node, axis >= 0 ? axis : last_long_axis(node.shape));
  };
  for (const Stage& stage : stages) {
    // A reduction reads more than it writes, so its source counts for more than its readers do.
    const int preference = preferred.at(stage.output.get());
    const int inherited = stage.blocking.lanes < 0 ? inherited_axis(stage, axes) : -1;
    assign(*stage.output, preference >= 0 && !(stage.loop && inherited >= 0) ? preference : inherited);

    if (const auto weights = find_weights(stage))
      axes.emplace(stage.sources[weights->source].get(), weights->lane_axis);
    for (const Term* load : stage.loads()) {
      const graph::Node& source = *stage.sources[load->value];
      const auto wanted = preferred.find(&source);
      const int axis = wanted != preferred.end() ? wanted->second : wanted_axis(stage, *load, axes[stage.output.get()]);
      assign(source, axis >= 0 ? axis : axis_along(stage, *load, graph::kLoopVariables));
    }
    for (const graph::NodePtr& source : stage.sources) assign(*source, -1);
  }
  return axes;
}

}  // namespace gltensor::compiler
