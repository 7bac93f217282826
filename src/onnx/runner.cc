#include "onnx/runner.h"

#include <algorithm>

#include "gl/access.h"
#include "graph/record.h"
#include "onnx/recording.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"

namespace gltensor::onnx {
namespace {

// An input with more is data, whose work must stay on the GPU, and not a list of sizes.
constexpr std::int64_t kMostDecidingValues = std::int64_t{2} * Shape::kMaxRank;

}  // namespace

std::vector<Tensor> for_gpu(GLContext& context, const Program& program, std::vector<Tensor> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const graph::NodePtr node = runtime::Access::node(inputs[i]);
    if (!node->is_constant() || (program.inputs[i].decides_shapes && node->shape.elements() <= kMostDecidingValues))
      continue;
    inputs[i] = runtime::Access::tensor(runtime::copy_of(*gl::Access::device(context), node, false));
  }
  return inputs;
}

Runner::Runner(Program program, const ModelOptions& options)
    : program_(std::move(program)),
      options_{.precision = program_.requantizes() ? Precision::fp32 : options.precision},
      max_plans_(options.max_plans) {
  if (max_plans_ == 0) fail(ErrorCode::invalid_argument, "max_plans is 0; it must be at least 1");
}

std::optional<Runner::Case> Runner::case_of(GLContext& context, const std::vector<Tensor>& inputs) const {
  check_inputs(program_, inputs);
  std::string key = runtime::key_of(*gl::Access::device(context));
  std::vector<Tensor> arguments(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    key += to_string(inputs[i].shape());
    if (!program_.inputs[i].decides_shapes) continue;
    if (inputs[i].shape().elements() > kMostDecidingValues) return std::nullopt;
    const graph::HostPtr values = runtime::host_values(runtime::Access::node(inputs[i]));
    key.append(values->data<char>(), values->bytes().size());
    arguments[i] = runtime::Access::tensor(graph::constant(inputs[i].shape(), values));
  }
  return Case{std::move(key), std::move(arguments)};
}

Runner::Graph Runner::record(GLContext& context, const std::vector<Tensor>& inputs,
                             std::vector<Tensor> arguments) const {
  std::vector<Tensor> placeholders;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    placeholders.push_back(Tensor::input(context, inputs[i].shape(), inputs[i].type()));
    if (!arguments[i]) arguments[i] = placeholders.back();
  }
  return {std::move(placeholders), Recording(program_, arguments).finish()};
}

TuningReport Runner::tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget) {
  const std::optional<Case> wanted = case_of(context, inputs);
  if (!wanted) fail(ErrorCode::unsupported, "tune: this model's shapes depend on its data, so it has no plan to tune");
  const Graph graph = record(context, inputs, wanted->arguments);
  plans_.clear();
  return gltensor::tune(graph.placeholders, graph.outputs, inputs, budget, options_);
}

Plan* Runner::plan_for(GLContext& context, const std::vector<Tensor>& inputs) {
  const std::optional<Case> wanted = case_of(context, inputs);
  if (!wanted) return nullptr;
  const auto known =
      std::find_if(plans_.begin(), plans_.end(), [&](const auto& entry) { return entry.first == wanted->key; });
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
    return &plans_.front().second;
  }
  const Graph graph = record(context, inputs, wanted->arguments);
  // Before compiling, so that the new plan can have the old one's memory.
  if (plans_.size() == max_plans_) plans_.pop_back();
  try {
    return &plans_.emplace_front(wanted->key, compile(graph.placeholders, graph.outputs, options_)).second;
  } catch (const Error& error) {
    // The caller has no other way to make room for something smaller.
    if (error.code() == ErrorCode::out_of_memory) plans_.clear();
    throw;
  }
}

std::vector<Tensor> Runner::run(GLContext& context, const std::vector<Tensor>& inputs) {
  if (Plan* plan = plan_for(context, inputs)) return plan->run(inputs);
  return eval(Recording(program_, for_gpu(context, program_, inputs)).finish(), options_);
}

}  // namespace gltensor::onnx
