#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/node.h"

namespace gltensor::graph {

/// Nodes fused into one pass, which stores one node's values.
///
/// `result` is a formula of the output's coordinates. At most one reduction or convolution feeds it, as its
/// accumulator.
struct Stage {
  /// The variables of a convolution's operand: the image's four coordinates.
  static constexpr int kFirstImageVariable = 2 * Shape::kMaxRank;

  struct Loop {
    TermId body;
    Op combine;
    Sizes extents;
    DataType type;
  };
  struct TunedConvolution {
    NodePtr node;
    TermId image;
  };

  NodePtr output;
  std::string name{};  ///< The operators in it.
  Formula formula{};
  std::vector<NodePtr> sources{};  ///< What its loads number: leaves, and the outputs of earlier stages.
  TermId result = 0;
  std::optional<Loop> loop{};
  std::optional<TunedConvolution> convolution{};
  Blocking blocking{};
  bool wide = false;

  /// The terms that are in use.
  [[nodiscard]] std::vector<TermId> terms() const {
    std::vector<TermId> roots{result};
    if (loop) roots.push_back(loop->body);
    if (convolution) roots.push_back(convolution->image);
    return formula.terms.empty() ? std::vector<TermId>() : formula.reachable(roots);
  }
};

}  // namespace gltensor::graph
