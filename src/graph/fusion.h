#pragma once

#include <vector>

#include "graph/stage.h"

namespace gltensor::graph {

struct FusionOptions {
  /// Off, every node is a stage of its own.
  bool fuse = true;
  /// Whether the stages will run many times, so that what does not vary is better computed once beforehand.
  bool hoist = false;
  int most_sources = 16;
};

/// The passes that compute `outputs`, in the order in which to run them. No output may be a leaf.
///
/// A source that no stage computes is a leaf: data, a placeholder, a constant to fold, or work to hoist.
std::vector<Stage> fuse(const std::vector<NodePtr>& outputs, const FusionOptions& options);

/// Whether `fuse` takes this node's values as given.
bool is_leaf(const Node& node, bool hoist);

}  // namespace gltensor::graph
