#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/variant.h"
#include "graph/stage.h"

namespace gltensor::compiler {

using Layouts = std::unordered_map<const graph::Node*, Layout>;

/// Adds to `layouts` one for each source and output of `stages` that has none, so that a stage's lanes run along its
/// sources' wherever they can. Each stage gets the cell of its method, if that fits.
void choose_layouts(const std::vector<graph::Stage>& stages, const std::vector<Method>& methods,
                    const Capabilities& capabilities, Layouts& layouts);

}  // namespace gltensor::compiler
