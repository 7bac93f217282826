// A model that is known to be whole and supported: its functions expanded, its nodes in order, its names numbered.
#pragma once

#include <string>
#include <vector>

#include "onnx/limits.h"
#include "onnx/operators.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// A position in `Program::values`.
using ValueId = int;
constexpr ValueId kOmitted = -1;

struct Step {
  std::string label;  ///< As messages name the node.
  const Operator* op = nullptr;
  std::int64_t opset = 0;
  std::vector<ValueId> inputs{};
  std::vector<ValueId> outputs{};
  Attributes attributes{};
};

struct Value {
  Tensor weight{};
  std::size_t last_step = 0;  ///< The last that reads it, which is past the end for an output.
  std::size_t readers = 0;    ///< How many values are computed straight from it.
};

struct Program {
  std::string producer;
  std::int64_t opset = 0;
  std::vector<TensorInfo> inputs;  ///< They are the first values.
  std::vector<TensorInfo> outputs;
  std::vector<ValueId> output_values;
  std::vector<Value> values;
  std::vector<Step> steps;
  std::int64_t weight_count = 0;
  Limits limits;

  /// Whether it quantises more than once, so that one step of difference in a value spreads through the layers after
  /// it.
  [[nodiscard]] bool requantizes() const;
};

/// Throws `unsupported` with all that is, or else `bad_file` or `limit_exceeded` for the first fault.
Program link(const ModelProto& model, const Limits& limits);

}  // namespace gltensor::onnx
