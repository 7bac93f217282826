#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "model/limits.h"
#include "onnx/proto.h"

namespace gltensor::onnx {

/// Where external data may be.
struct DataFolder {
  std::filesystem::path path{};  ///< Empty if there is none.
  /// The folder that the model's file is a link into, as in a download cache. Links to data may lead there too.
  std::filesystem::path linked{};
};

/// Turns tensors' messages into constants, and checks each size before anything is allocated for it.
class TensorReader {
 public:
  explicit TensorReader(DataFolder folder = {}, const model::Limits& limits = {});

  TensorProto read(std::string_view message);
  TensorProto read_sparse(std::string_view message);
  /// The elements of all that it has read, apart from the zeros of sparse tensors.
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  struct Fields;

  Tensor decode(const Fields& fields, DataType type);
  [[nodiscard]] std::string read_external(const Fields& fields, std::uint64_t length) const;
  [[nodiscard]] std::filesystem::path locate(std::string_view location) const;

  DataFolder folder_;
  Allowance bytes_;
  Allowance zeros_;
  std::int64_t count_ = 0;
};

}  // namespace gltensor::onnx
