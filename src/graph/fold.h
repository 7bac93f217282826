#pragma once

#include "graph/node.h"

namespace gltensor::graph {

/// A constant, or data from the user.
inline bool has_host_values(const Node& node) {
  return node.is_constant() || (node.as<Data>() && node.as<Data>()->host);
}
/// Whether the host has all that a node is made from, a few operators back at most: constants, or data from the user.
bool is_on_host(const Node& node);

/// Computes a node on the CPU. All the leaves under it must hold their values on the host.
/// The result stays with the node, so asking again costs nothing.
ValuesPtr fold(const NodePtr& node);

}  // namespace gltensor::graph
