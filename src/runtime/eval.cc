// The calls that compute tensors, and so need the compiler.
#include "core/timing.h"
#include "gl/public/access.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"
#include "runtime/plan_graph.h"
#include "runtime/transfer.h"
#include "runtime/tuning_cache.h"

namespace gltensor {

using runtime::Access;

Tensor Tensor::input(GLContext& context, const Shape& shape, DataType type) {
  return Access::placeholder(shape, type, gl::Access::device(context));
}

Tensor Access::placeholder(const Shape& shape, DataType type, std::shared_ptr<gl::Device> device) {
  auto node = std::make_shared<graph::Node>("input", shape, type, graph::Placeholder{});
  node->move_to(std::move(device));
  return tensor(std::move(node));
}

std::vector<Tensor> eval(const std::vector<Tensor>& tensors, const PlanOptions& options) {
  const std::vector<graph::NodePtr> nodes = Access::nodes(tensors);
  gl::Device* device = runtime::common_device("eval", nodes);
  std::vector<Tensor> results;
  std::vector<graph::NodePtr> pending;
  for (const graph::NodePtr& node : nodes) {
    const graph::ValuesPtr values = runtime::constant_values(node);
    results.push_back(values ? Access::tensor(graph::constant(node->shape, values)) : Tensor());
    // A texture of the user's is copied, so that the result no longer depends on it.
    if (!values) pending.push_back(graph::without_reshape(node));
  }
  if (pending.empty()) return results;
  const gl::Current current(*device);
  const std::vector<graph::NodePtr> computed = runtime::evaluate_within_budget(*device, pending, options);
  auto next = computed.begin();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!results[i]) results[i] = Access::tensor(graph::reshaped(*next++, nodes[i]->shape));
  }
  return results;
}

Tensor Tensor::eval(const PlanOptions& options) const { return gltensor::eval({*this}, options)[0]; }

void Tensor::write_to(GLTexture& texture, const PlanOptions& options) const {
  const graph::NodePtr& node = Access::node(*this);
  const runtime::TexturePtr& target = gl::Access::texture(texture);
  blame("write_to", [&] { runtime::check_destination({node->shape, node->type}, node->device.get(), *target); });
  const gl::Current current(target->device());
  runtime::evaluate(target->device(), {node}, {}, {options}, {target});
}

Plan Access::compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                     const compiler::Tuning& tuning, gl::Device* device) {
  device = common_device("compile", nodes(outputs), common_device("compile", nodes(inputs), device));
  if (!device)
    return instantiate(nullptr, contents_of(compile_segment(inputs, outputs, {}, tuning), tuning.options), tuning);
  const gl::Current current(*device);
  compiler::Segment segment = timed(device->stats().seconds_planning, [&] {
    return compile_segment(inputs, outputs, device->target(), device->service<TuningCache>().complete(tuning));
  });
  return instantiate(device, contents_of(std::move(segment), tuning.options), tuning, &evaluator());
}

Plan Access::compile(GLContext& context, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                     const PlanOptions& options) {
  return compile(inputs, outputs, {options}, device(context).get());
}

Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const PlanOptions& options) {
  return Access::compile(inputs, outputs, {options});
}

}  // namespace gltensor
