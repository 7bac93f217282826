// The part of a graph that computes a box of each output, and reads only the boxes of its leaves that those need.
#pragma once

#include <functional>
#include <vector>

#include "graph/box.h"

namespace gltensor::graph {

struct Part {
  /// What one of its nodes computes.
  struct Step {
    const Node* original;
    Shape shape;
    Formula formula;

    bool operator==(const Step&) const = default;
  };

  std::vector<NodePtr> outputs;
  /// Two parts of one graph that have equal steps differ only in what their leaves hold.
  std::vector<Step> steps;
};

struct Leaves {
  std::function<bool(const Node&)> is_leaf;
  /// A node that holds a box of a leaf. It is asked for each placeholder, and each other leaf that is needed in part.
  std::function<NodePtr(const NodePtr& leaf, const Box& box)> supply;
};

/// The formulas keep their tests for the whole tensor's borders, so the part has the very values that the whole does.
/// What is read at positions that depend on data is needed whole.
Part part_of(const std::vector<NodePtr>& outputs, const std::vector<Box>& boxes, const Leaves& leaves);

/// A box of a tensor that depends on no placeholder. It is made from no more of its data than it needs.
NodePtr cropped(const NodePtr& node, const Box& box);
/// Tensors one after another along an axis.
NodePtr joined(const std::vector<NodePtr>& parts, int axis);

}  // namespace gltensor::graph
