// A reader, its importers, and what they hand their graphs to: constant folding and the compiler.
#pragma once

#include <algorithm>

#include "compiler/compile.h"
#include "graph/fold.h"
#include "model/recording.h"
#include "runtime/access.h"

namespace gltensor::fuzz {

// Small, so that the time goes into new paths and not into large tensors.
constexpr model::Limits kLimits{.weight_bytes = 1 << 20, .nodes = 200, .entries = 5000, .folding = 20000};

inline Tensor input_for(const TensorInfo& info, bool as_placeholder) {
  graph::Sizes sizes;
  for (const Dimension& dimension : info.dimensions.value_or(std::vector<Dimension>(1)))
    sizes.push_back(dimension.size.value_or(2));
  const Shape shape(sizes);
  if (as_placeholder && !info.decides_shapes) return runtime::Access::placeholder(shape, info.type);
  Allowance(kLimits.folding, "elements").spend(shape.elements());
  HostData values(info.type, shape.elements());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<std::int64_t>(info.type == DataType::boolean ? i % 2 : (i + 1) % 3);
    values.set(i, is_floating(info.type) ? from_float(static_cast<float>(value)) : value);
  }
  return runtime::Access::constant(shape, std::move(values));
}

inline void record_and_compile(const model::Network& network, bool with_placeholders) {
  std::vector<Tensor> inputs;
  for (const TensorInfo& info : network.inputs) inputs.push_back(input_for(info, with_placeholders));
  compiler::Graph varying{.inputs = runtime::Access::nodes(inputs), .repeated = true};
  model::Recording recording(network, inputs);
  if (!recording.advance_while_decided()) return;
  for (const model::Item& output : recording.outputs()) {
    const graph::NodePtr& node = runtime::Access::node(output.tensor);
    if (node->is_constant()) graph::fold(node);
    if (!node->is_constant() && node->shape.elements() > 0) varying.outputs.push_back(node);
  }
  compiler::compile(varying, {});
}

inline void exercise(const std::function<model::Network()>& load) {
  try {
    const model::Network network = load();
    record_and_compile(network, true);
    record_and_compile(network, false);
  } catch (const Error&) {
    // A refusal is a right answer.
  }
}

}  // namespace gltensor::fuzz
