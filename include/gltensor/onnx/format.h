// What is particular to ONNX, apart from loading a `Model`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "gltensor/runtime/tensor.h"

namespace gltensor {

/// A file that holds one TensorProto, as ONNX's test cases do, as a constant. Its external data may lie in its folder.
/// Throws `bad_file`, `limit_exceeded`, or `unsupported` for its type.
[[nodiscard]] Tensor load_onnx_tensor(const std::filesystem::path& file);

/// An operator over some opsets, with the inputs and attributes of them all.
struct OnnxOperator {
  struct Input {
    std::string name;
    bool optional = false;
    bool repeats = false;
    bool decides_shapes = false;
  };
  struct Attribute {
    std::string name;
    std::vector<std::string> modes{};  ///< What a string may be, with the default first.
  };

  std::string name;
  std::string domain;  ///< Empty for ONNX's own. The opsets are stated for that one alone.
  std::int64_t first_opset = 0;
  std::int64_t last_opset = 0;
  std::vector<Input> inputs{};
  std::vector<Attribute> attributes{};
};

/// Those that a model may have, sorted by domain, name and opset. Empty if the library was built without this reader.
[[nodiscard]] std::vector<OnnxOperator> onnx_operators();

}  // namespace gltensor
