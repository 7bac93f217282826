// The library's own way behind `Tensor` and `Plan`. It includes neither the compiler nor GL.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/format.h"
#include "gltensor/runtime/plan.h"
#include "graph/record.h"

namespace gltensor::compiler {
struct PlanContents;
struct Tuning;
}  // namespace gltensor::compiler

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
  /// What is recorded from one with no device can be checked, explained and saved, and compiled for any context.
  static Tensor placeholder(const Shape& shape, DataType type, std::shared_ptr<gl::Device> device = nullptr);
  static const std::shared_ptr<gl::Device>& device(const GLContext& context);

  /// For each pass, that of the reduction that it is part of, or nothing.
  static std::vector<std::string> signatures(const Plan& plan);
  static Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                      const compiler::Tuning& tuning, gl::Device* device = nullptr);
  static Plan compile(GLContext& context, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                      const PlanOptions& options);
  /// `tuning` is for inputs that have to be computed. Tiles are joined on the host unless there is a `joiner`.
  static Plan instantiate(gl::Device* device, compiler::PlanContents contents, const compiler::Tuning& tuning,
                          const Evaluator* joiner = nullptr);
  /// Has it follow its first run with one on `with_state_fed_back`, so that no later run compiles or allocates for
  /// that.
  static void ready_state_in_first_run(Plan& plan);
};

/// A loop that goes on for longer is taken to be endless.
constexpr std::int64_t kMostRounds = 1'000'000;

/// A node's values on the host, wherever they have to come from.
graph::ValuesPtr host_values(const graph::NodePtr& node);
/// The device of those of `nodes` that have one. It starts as `device`, which may be null. Throws `wrong_context`.
gl::Device* common_device(const char* caller, const std::vector<graph::NodePtr>& nodes, gl::Device* device = nullptr);
/// `info` with these sizes.
TensorInfo fixed_to(TensorInfo info, const Shape& shape, DataType type);
/// The inputs of a streaming model's next frame, if it looks like one: beside its signal, it takes small tensors of
/// floats like some of its outputs. Those are paired in order, from the last.
std::optional<std::vector<Tensor>> with_state_fed_back(const std::vector<TensorInfo>& ports, std::vector<Tensor> inputs,
                                                       const std::vector<Tensor>& outputs);
/// The first `count` along an axis. It is cut on the host, since the GPU would need a program for each count.
graph::NodePtr without_padding(const graph::NodePtr& node, int axis, std::int64_t count);

}  // namespace gltensor::runtime
