// The library's own way behind `Tensor` and `Plan`. It includes neither the compiler nor GL.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/format.h"
#include "gltensor/runtime/plan.h"
#include "graph/record.h"

namespace gltensor::compiler {
struct Tuning;
}

namespace gltensor::runtime {

struct Access {
  /// Throws `invalid_state` if there is no tensor.
  static const graph::NodePtr& node(const Tensor& tensor) {
    if (!tensor.node_) fail(ErrorCode::invalid_state, "this Tensor was default-constructed or moved from");
    return tensor.node_;
  }
  static std::vector<graph::NodePtr> nodes(const std::vector<Tensor>& tensors);
  static Tensor tensor(graph::NodePtr node) {
    Tensor made;
    made.node_ = std::move(node);
    return made;
  }
  static Tensor constant(const Shape& shape, HostData values) {
    return tensor(graph::constant(shape, std::make_shared<graph::Values>(std::move(values))));
  }
  /// One that belongs to no context. What is recorded from it can be checked and explained, but not run.
  static Tensor placeholder(const Shape& shape, DataType type) {
    return tensor(std::make_shared<graph::Node>("input", shape, type, graph::Placeholder{}));
  }
  static const std::shared_ptr<gl::Device>& device(const GLContext& context);

  /// For each pass, that of the reduction that it is part of, or nothing.
  static std::vector<std::string> signatures(const Plan& plan);
  static Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                      const compiler::Tuning& tuning);
};

/// A node's values on the host, wherever they have to come from.
graph::ValuesPtr host_values(const graph::NodePtr& node);

}  // namespace gltensor::runtime
