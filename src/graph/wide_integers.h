// int64 on a GPU whose integers have 32 bits.
#pragma once

#include <vector>

#include "graph/node.h"

namespace gltensor::graph {

/// An int64 tensor as int32, with a last axis twice as long: each element's low word, and then its high word.
NodePtr words_of(const NodePtr& node);

/// Replaces each int64 node that may not fit 32 bits with its words, and makes each term that may not fit wide. Every
/// int64 that is left fits. An int64 placeholder is always replaced.
void split_wide_integers(std::vector<NodePtr>& placeholders, std::vector<NodePtr>& outputs);

}  // namespace gltensor::graph
