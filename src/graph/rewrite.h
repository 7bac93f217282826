// Replacing parts of a graph with cheaper ones that compute the same.
#pragma once

#include <functional>
#include <vector>

#include "graph/node.h"

namespace gltensor::graph {

/// Gives a node's replacement, or null. The node is `original`, or a copy of it with its inputs replaced.
using Replace = std::function<NodePtr(const NodePtr& node, const Node& original)>;

/// `outputs` with `replace` applied to all but the constants. Nodes never change, so those after a replaced one are
/// copies.
std::vector<NodePtr> replace_nodes(const std::vector<NodePtr>& outputs, const Replace& replace);
/// The same with the rules that pay on any device and in any precision.
std::vector<NodePtr> rewrite(const std::vector<NodePtr>& outputs);

// The rules. Each gives a node's replacement, or null.

/// A batch norm becomes part of the convolution before it, if the host has the weights. Failing that, its factors are
/// computed on the host where they can be.
NodePtr fold_batch_norm(const Node& node);
/// A sum of products of dequantised values becomes one of whole numbers, which take less room, and is then scaled. The
/// sum may be too large for a half.
NodePtr scale_after_sum(const Node& node);

}  // namespace gltensor::graph
