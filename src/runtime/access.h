#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/format.h"
#include "gltensor/runtime/plan.h"
#include "graph/record.h"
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
  static Tensor constant(const Shape& shape, graph::HostData values) {
    return tensor(graph::constant(shape, std::make_shared<graph::HostData>(std::move(values))));
  }
  /// `Plan::run`, with a call after each pass has been issued.
  static std::vector<Tensor> run(Plan& plan, const std::vector<Tensor>& inputs,
                                 const std::function<void()>& after_pass);
  /// For each pass, that of the layer that it is part of, or nothing.
  static std::vector<std::string> signatures(const Plan& plan);
  static Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const Tuning& tuning);
};

}  // namespace gltensor::runtime
