#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/integers.h"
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
  std::string signature{};  ///< Its accumulator's, if that has one.

  /// The arithmetic of its loop or its convolution, in which a multiply-add is two, or else one for each result.
  [[nodiscard]] double operations() const {
    double each = 1;
    if (loop) each = product_of<double>(loop->extents) * (signature.empty() ? 1 : 2);
    if (convolution)
      each = 2 * product_of<double>(std::span(convolution->node->inputs[Convolution::kWeights]->shape).subspan(1));
    return each * static_cast<double>(output->shape.elements());
  }

  /// The terms that are in use.
  [[nodiscard]] std::vector<TermId> terms() const {
    std::vector<TermId> roots{result};
    if (loop) roots.push_back(loop->body);
    if (convolution) roots.push_back(convolution->image);
    return formula.terms.empty() ? std::vector<TermId>() : formula.reachable(roots);
  }
};

}  // namespace gltensor::graph
