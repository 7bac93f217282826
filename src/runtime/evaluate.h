// Running a graph once.
#pragma once

#include <optional>
#include <vector>

#include "runtime/resident.h"
#include "runtime/tuning.h"

namespace gltensor::runtime {

/// Data on the GPU for each of `nodes`, none of which is empty. Where `layouts` or `targets` has an entry for one, it
/// has that layout or lands in that texture. It needs the context current.
std::vector<graph::NodePtr> evaluate(gl::Device& device, const std::vector<graph::NodePtr>& nodes,
                                     const std::vector<std::optional<kernels::Layout>>& layouts, const Tuning& tuning,
                                     const std::vector<TexturePtr>& targets = {});

/// A node's values on the host, wherever they have to come from.
graph::HostPtr host_values(const graph::NodePtr& node);

/// A node with the same values that a pass has to compute, even if `node` is a leaf or another output.
graph::NodePtr copy_of(gl::Device& device, const graph::NodePtr& node, bool varies);

/// Throws unless `node` can be drawn into `texture`.
void check_target(const graph::Node& node, const gl::Texture& texture);

}  // namespace gltensor::runtime
