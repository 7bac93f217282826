// Which values half storage would spoil.
#pragma once

#include <unordered_set>
#include <vector>

#include "graph/node.h"

namespace gltensor::graph {

/// The nodes under `outputs` that become an index, a coordinate, an angle or a quantisation step, or that the user
/// keeps in float32, with all that they are computed from. That goes back as far as a layer with weights, whose result
/// is among them and whose operands are not. `hoist` is as for `is_leaf`.
std::unordered_set<const Node*> needing_fp32(const std::vector<NodePtr>& outputs, bool hoist);

/// The same values, which are then among those.
NodePtr kept_in_fp32(const NodePtr& source);

}  // namespace gltensor::graph
