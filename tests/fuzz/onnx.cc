// The reader, the importer, and what they hand their graphs to: constant folding and fusion.
#include <algorithm>

#include "graph/fold.h"
#include "graph/fusion.h"
#include "onnx/loading.h"
#include "onnx/recording.h"
#include "runtime/access.h"

namespace {

using namespace gltensor;

// Small, so that the time goes into new paths and not into large tensors.
constexpr onnx::Limits kLimits{.weight_bytes = 1 << 20, .nodes = 200, .entries = 5000, .folding = 20000};

Tensor input_for(const TensorInfo& info, const std::shared_ptr<void>& context) {
  graph::Sizes sizes;
  for (const Dimension& dimension : info.dimensions.value_or(std::vector<Dimension>(1)))
    sizes.push_back(dimension.size.value_or(2));
  const Shape shape(sizes);
  if (context && !info.decides_shapes) {
    const auto node = std::make_shared<graph::Node>("input", shape, info.type, graph::Placeholder{});
    node->context = context;
    return runtime::Access::tensor(node);
  }
  onnx::Allowance(kLimits.folding, "elements").spend(shape.elements());
  graph::HostData values(info.type, shape.elements());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<std::int64_t>(info.type == DataType::boolean ? i % 2 : (i + 1) % 3);
    values.set(i, is_floating(info.type) ? graph::from_float(static_cast<float>(value)) : value);
  }
  return runtime::Access::constant(shape, std::move(values));
}

void exercise(const onnx::Program& program, const std::shared_ptr<void>& context) {
  std::vector<Tensor> inputs;
  for (const TensorInfo& info : program.inputs) inputs.push_back(input_for(info, context));
  std::vector<graph::NodePtr> varying;
  for (const Tensor& output : onnx::Recording(program, inputs).finish()) {
    const graph::NodePtr& node = runtime::Access::node(output);
    if (node->is_constant()) graph::fold(node);
    if (!graph::is_leaf(*node, true)) varying.push_back(node);
  }
  graph::fuse(varying, {.hoist = true});
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    const onnx::Program program = onnx::load_program({data, size}, {}, kLimits);
    exercise(program, std::make_shared<char>());
    exercise(program, nullptr);
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
