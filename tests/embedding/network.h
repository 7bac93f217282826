#pragma once

#include "onnx/builder.h"

namespace gltensor::test {

/// A small classifier for images of any size, with the kinds of pass that a real one has. Its weights never change.
inline ModelBuilder small_network() {
  const auto weights = [](const Index& sizes) {
    int next = 0;
    return Array::make(sizes, DataType::float32, [&](const Index& /*at*/) { return (next++ * 7 % 11 - 5) / 16.0; });
  };
  ModelBuilder builder;
  builder.input("x", {1, 4, -1, -1})
      .weight("w", weights({8, 4, 3, 3}))
      .weight("b", weights({8}))
      .weight("fc", weights({8, 3}));
  builder.node("Conv", {"x", "w", "b"}, {"c"}).node("Relu", {"c"}, {"r"}).node("GlobalAveragePool", {"r"}, {"p"});
  builder.node("Flatten", {"p"}, {"f"}).node("MatMul", {"f", "fc"}, {"s"});
  return builder.node("Softmax", {"s"}, {"y"}).output("y");
}

inline Tensor test_frame(GLContext& owner, int side = 6, float first = -9) {
  return Tensor::from(owner, {1, 4, side, side}, ramp(4 * side * side, first));
}

}  // namespace gltensor::test
