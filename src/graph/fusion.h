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
/// No work is repeated or put in a loop: whether that pays depends on the device, so it is left to `inlined`.
/// A source that no stage computes is a leaf: data, a placeholder, a constant to fold, or work to hoist.
std::vector<Stage> fuse(const std::vector<NodePtr>& outputs, const FusionOptions& options);

/// A `Map` or a `Reduce` with nothing fused into it.
Stage stage_of(const NodePtr& node);

/// Whether `fuse` takes this node's values as given.
bool is_leaf(const Node& node, bool hoist);

}  // namespace gltensor::graph
