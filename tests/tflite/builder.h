// Writes TensorFlow Lite's files, sound or not.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "onnx/builder.h"

namespace gltensor::test {

struct Flat;
using Int32s = std::vector<std::int32_t>;
using Flats = std::vector<Flat>;
/// A list of one, that stands for a field which is a table.
struct Inner {
  Flats only;
};

/// A FlatBuffer's table, by field number.
struct Flat {
  std::map<int, std::variant<std::uint8_t, std::int32_t, float, std::string, Int32s, std::vector<float>, Index, Flats,
                             Inner>>
      fields;

  [[nodiscard]] std::string bytes(const char* identifier) const;
};

enum class Builtin {
  add = 0,
  conv_2d = 3,
  depthwise_conv_2d = 4,
  dequantize = 6,
  mul = 18,
  relu = 19,
  svdf = 27,
  mean = 40,
  neg = 59,
  loop = 119,
  densify = 124
};

class LiteBuilder {
 public:
  /// These two return the tensor's number. `more` has further fields, which replace any that it would have.
  int tensor(const std::string& name, const Int32s& shape, Flat more = {});
  int weight(const Array& values, Flat more = {});
  int input(const std::string& name, const Int32s& shape, Flat more = {}) {
    return inputs.emplace_back(tensor(name, shape, std::move(more)));
  }
  int buffer(const std::string& bytes);
  void node(Builtin code, const Int32s& from, const Int32s& to, const Flat& options = {});
  void custom(const std::string& name, const Int32s& from, const Int32s& to,
              const std::map<std::string, std::vector<float>>& options = {});

  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] Model load() const { return load_bytes(bytes()); }

  Int32s inputs;
  Int32s outputs;
  Flats metadata;

 private:
  Flats tensors_;
  Flats codes_;
  Flats nodes_;
  Flats buffers_{Flat()};
};

/// The fields that make a tensor int8.
Flat int8_steps(float scale, std::int64_t zero);
/// Members are stored as they are, whatever `method` claims.
std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members, int method = 0);
/// Gives each colour's mean as its score, from int8 pixels. Its metadata asks for 0 to 1, and names the colours.
std::string colour_classifier();

}  // namespace gltensor::test
