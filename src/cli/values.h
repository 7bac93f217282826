// The values and the shapes of tensors, whatever their type.
#pragma once

#include "core/host_data.h"
#include "gltensor/core/tensor_info.h"
#include "gltensor/runtime/elementwise.h"

namespace gltensor::cli {

inline HostData values_of(const Tensor& x) {
  HostData values(x.type(), x.shape().elements());
  x.read_bytes({values.data<std::byte>(), values.bytes().size()});
  return values;
}

inline std::vector<Shape> shapes_of(const std::vector<Tensor>& tensors) {
  std::vector<Shape> shapes;
  shapes.reserve(tensors.size());
  for (const Tensor& x : tensors) shapes.push_back(x.shape());
  return shapes;
}

/// Outputs as the real values that they stand for, in float32.
inline std::vector<Tensor> real_values(std::vector<Tensor> outputs, const std::vector<TensorInfo>& ports) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = cast(outputs[i], DataType::float32);
    if (const std::optional<Quantization>& steps = ports[i].quantization)
      outputs[i] = (outputs[i] - steps->zero_point) * steps->scale;
  }
  return outputs;
}

}  // namespace gltensor::cli
