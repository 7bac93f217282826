// What a file says of its tensors.
#pragma once

#include "model/network.h"
#include "model/quantized.h"
#include "tflite/flat.h"

namespace gltensor::tflite {

using model::Sizes;

struct Steps {
  std::vector<float> scales{};  ///< One, one for each slice along the axis, or none.
  Sizes zeros{};
  int axis = 0;

  explicit operator bool() const { return !scales.empty(); }
  bool operator==(const Steps&) const = default;
};

struct Declared {
  explicit Declared(const Table& tensor);

  [[nodiscard]] TensorInfo info() const;
  /// Whether its values are steps of 8 or 16 bits. Wider ones are a bias.
  [[nodiscard]] bool is_quantized() const { return quantization && size_of(type) <= 2; }
  /// `values` may be no tensor, for the scale and the zero point alone.
  [[nodiscard]] model::Quantized with_steps(const Tensor& values, int rank) const;

  std::string name;
  DataType type = DataType::float32;
  std::string unsupported{};  ///< What rules it out, if anything does.
  bool is_complex = false;    ///< It is then a sequence of its two parts.
  Steps quantization{};
  std::optional<std::vector<Dimension>> dimensions{};
};

/// Turns buffers into constants, and checks each size before anything is allocated for it.
class WeightReader {
 public:
  WeightReader(std::string_view file, const Table& model, const model::Limits& limits);

  /// No tensor if it has no data. Sparse ones are filled in, and halves are widened, as their only use is to be.
  Tensor read(const Table& tensor, const Declared& declared);
  [[nodiscard]] std::string_view buffer(std::uint32_t index) const;
  /// The elements that it has read, apart from the zeros of sparse tensors.
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  std::string_view file_;
  std::vector<Table> buffers_;
  Allowance bytes_;
  Allowance sparse_steps_;
  std::int64_t count_ = 0;
};

}  // namespace gltensor::tflite
