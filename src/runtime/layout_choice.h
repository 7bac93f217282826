#pragma once

#include <unordered_map>
#include <vector>

#include "graph/stage.h"
#include "kernels/variant.h"

namespace gltensor::runtime {

using Layouts = std::unordered_map<const graph::Node*, kernels::Layout>;

/// Adds to `layouts` one for each source and output of `stages` that has none, so that a stage's lanes run along its
/// sources' wherever they can. Each stage gets the cell of its method, if that fits.
void choose_layouts(const std::vector<graph::Stage>& stages, const std::vector<kernels::Method>& methods,
                    const Capabilities& capabilities, Layouts& layouts);

}  // namespace gltensor::runtime
