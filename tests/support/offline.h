// Graphs and blueprints with no context.
#pragma once

#include <cmath>
#include <vector>

#include "compiler/compile.h"
#include "runtime/access.h"
#include "support/check.h"

namespace gltensor::test {

inline Tensor placeholder(const Shape& shape, DataType type = DataType::float32) {
  return runtime::Access::placeholder(shape, type);
}

/// A constant whose values all differ, and lie from 0.5 to 2.5.
inline Tensor varied(const Shape& shape, float seed = 0) {
  std::vector<float> values(shape.elements());
  for (float& value : values) value = 1.5F + std::sin(++seed);
  return Tensor::constant(shape, values);
}

/// The same values as data from a user, whose work is the GPU's.
inline Tensor as_data(const Tensor& constant) {
  const graph::NodePtr& node = runtime::Access::node(constant);
  const auto data = std::make_shared<graph::Node>("data", node->shape, node->type, *node->as<graph::Data>());
  data->move_to(nullptr);
  return runtime::Access::tensor(data);
}

/// A desktop GPU, whose driver takes weights in blocks.
inline Target desktop() {
  Capabilities capabilities;
  capabilities.renderer = "NVIDIA";
  capabilities.max_texture_size = 16384;
  capabilities.max_outputs = 8;
  capabilities.max_uniform_block_size = 65536;
  capabilities.half_targets = capabilities.float_targets = true;
  return {capabilities};
}

inline compiler::Blueprint blueprint_of(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                                        const Target& target = {}, const compiler::Tuning& tuning = {}) {
  return compiler::compile({runtime::Access::nodes(inputs), runtime::Access::nodes(outputs), {}, true}, target, tuning);
}

}  // namespace gltensor::test
