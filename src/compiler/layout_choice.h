#pragma once

#include "compiler/lane_choice.h"
#include "compiler/variant.h"

namespace gltensor::compiler {

/// Adds a layout for all that the stages read and write. Those that `layouts` has already are kept.
void choose_layouts(const std::vector<graph::Stage>& stages, const std::vector<Method>& methods,
                    const LaneAxes& lane_axes, const Capabilities& capabilities, Layouts& layouts);

}  // namespace gltensor::compiler
