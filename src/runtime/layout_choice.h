#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "graph/stage.h"
#include "kernels/layout.h"

namespace gltensor::runtime {

using Layouts = std::unordered_map<const graph::Node*, kernels::Layout>;

/// Adds to `layouts` one for each source and output of `stages` that has none, so that a stage's lanes run along its
/// sources' wherever they can. Each stage gets `planes_of` planes, if they fit.
void choose_layouts(const std::vector<graph::Stage>& stages, const Capabilities& capabilities,
                    const std::function<int(const graph::Stage&)>& planes_of, Layouts& layouts);

}  // namespace gltensor::runtime
