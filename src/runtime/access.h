#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/format.h"
#include "gltensor/runtime/plan.h"
#include "graph/node.h"
#include "runtime/tuning.h"

namespace gltensor::runtime {

/// The library's own way behind `Tensor` and `Plan`.
struct Access {
  /// Throws `invalid_state` if there is no tensor.
  static const graph::NodePtr& node(const Tensor& tensor) {
    if (!tensor.node_) fail(ErrorCode::invalid_state, "this Tensor was default-constructed or moved from");
    return tensor.node_;
  }
  static Tensor tensor(graph::NodePtr node) {
    Tensor made;
    made.node_ = std::move(node);
    return made;
  }
  static Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const Tuning& tuning);
};

}  // namespace gltensor::runtime
