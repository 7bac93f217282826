// Running a graph once.
#pragma once

#include <optional>
#include <vector>

#include "compiler/compile.h"
#include "runtime/resident.h"

namespace gltensor::runtime {

/// Data on the GPU for each of `nodes`, none of which is empty. Where `layouts` or `destinations` has an entry for one,
/// it has that layout or lands in that texture. It needs the context current.
std::vector<graph::NodePtr> evaluate(gl::Device& device, const std::vector<graph::NodePtr>& nodes,
                                     const std::vector<std::optional<compiler::Layout>>& layouts,
                                     const compiler::Tuning& tuning, const std::vector<TexturePtr>& destinations = {});

/// The same in tiles, if `PlanOptions::max_bytes` calls for that. The results may then be on the host.
std::vector<graph::NodePtr> evaluate_within_budget(gl::Device& device, const std::vector<graph::NodePtr>& nodes,
                                                   const PlanOptions& options);

}  // namespace gltensor::runtime
