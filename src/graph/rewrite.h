// Replacing parts of a graph with cheaper ones that compute the same.
#pragma once

#include <vector>

#include "graph/node.h"

namespace gltensor::graph {

/// `outputs` with every rule applied. Nodes never change, so those after a replaced one are copies.
std::vector<NodePtr> rewrite(const std::vector<NodePtr>& outputs);

// The rules. Each gives a node's replacement, or null.

/// A batch norm becomes part of the convolution before it, if the host has the weights. Failing that, its factors are
/// computed on the host where they can be.
NodePtr fold_batch_norm(const Node& node);

}  // namespace gltensor::graph
