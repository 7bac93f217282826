// Computing one stage inside another that reads it.
#pragma once

#include <optional>

#include "graph/stage.h"

namespace gltensor::graph {

/// Whether a stage is a formula alone, or has a loop short enough to be written out as one.
bool can_be_inlined(const Stage& stage);

/// `reader`, with `producer`'s formula in place of each load of its output. Nothing if the shader would be too long.
std::optional<Stage> inlined(const Stage& reader, const Stage& producer);

}  // namespace gltensor::graph
