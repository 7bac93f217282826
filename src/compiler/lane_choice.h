// The axis along which each tensor's texels run. It is chosen for a whole graph, so that stages agree.
#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/layout.h"
#include "graph/stage.h"

namespace gltensor::compiler {

using Layouts = std::unordered_map<const graph::Node*, Layout>;
/// -1 for a scalar.
using LaneAxes = std::unordered_map<const graph::Node*, int>;

/// One for all that the stages read and write. Those with a `fixed` layout keep its axis.
LaneAxes choose_lane_axes(const std::vector<graph::Stage>& stages, const Layouts& fixed,
                          const Capabilities& capabilities);

}  // namespace gltensor::compiler
