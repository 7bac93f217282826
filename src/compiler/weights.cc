#include "compiler/weights.h"

#include <algorithm>
#include <utility>

#include "graph/fold.h"
#include "graph/fusion.h"

namespace gltensor::compiler {
namespace {

/// Nothing unless the load is in the loop, and one of its coordinates is the output's along its lanes.
std::optional<Weights> as_weights(const graph::Stage& stage, const graph::Term& load) {
  if ((load.variables & graph::kLoopVariables) == 0 || stage.blocking.lanes < 0) return std::nullopt;
  Weights found{static_cast<int>(load.value), -1, true};
  for (int axis = 0; axis < count_of(load.operands); ++axis) {
    const graph::Term& coordinate = stage.formula[load.operands[axis]];
    if ((coordinate.variables >> stage.blocking.lanes & 1) == 0) {
      found.is_alike_in_bank = found.is_alike_in_bank && (coordinate.variables & graph::kOutputVariables) == 0;
    } else if (coordinate.op != graph::Op::variable || std::exchange(found.lane_axis, axis) >= 0) {
      return std::nullopt;
    }
  }
  // A depthwise convolution's input has the channels too, but moves with the pixels.
  const bool is_input = !found.is_alike_in_bank && !stage.blocking.is_dense;
  return found.lane_axis < 0 || is_input ? std::nullopt : std::optional(found);
}

}  // namespace

std::optional<Weights> find_weights(const graph::Stage& stage) {
  const std::vector<const graph::Term*> loads = stage.loads();
  for (const graph::Term* load : loads) {
    const graph::Node& source = *stage.sources[load->value];
    const auto reads_it = [&](const graph::Term* other) { return other->value == load->value; };
    const std::optional<Weights> weights = as_weights(stage, *load);
    if (weights && has_host_values(source) && is_leaf(source, false) &&
        source.shape[weights->lane_axis] == stage.output->shape[stage.blocking.lanes] &&
        std::count_if(loads.begin(), loads.end(), reads_it) == 1) {
      return weights;
    }
  }
  return std::nullopt;
}

graph::Expr WeightBlock::index_of(const graph::Exprs& at) const {
  graph::Expr index = remainder(quotient(at[lane_axis()], kLanes), slices_);
  for (int axis = 0; axis < shape_.rank(); ++axis) {
    if (axis == lane_axis()) continue;
    const auto& [run, within, across] = axes_[axis];
    const graph::Expr runs = clamp(quotient(at[axis], run), 0, ceil_div(shape_[axis], run) - 1);
    index = index + runs * across + remainder(at[axis], run) * within;
  }
  return index;
}

std::optional<WeightBlock> plan_block(const graph::Stage& stage, int slices, bool in_halves,
                                      const Capabilities& capabilities) {
  const std::optional<Weights> weights = find_weights(stage);
  if (!weights || !weights->is_alike_in_bank || !is_floating(stage.sources[weights->source]->type)) return std::nullopt;
  const WeightBlock block(*weights, stage.sources[weights->source]->shape, slices, in_halves, capabilities);
  return block.fits() ? std::optional(block) : std::nullopt;
}

}  // namespace gltensor::compiler
