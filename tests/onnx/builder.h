// Writes ONNX's messages, sound or not.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "gltensor/onnx/model.h"
#include "support/array.h"
#include "support/folder.h"

namespace gltensor::test {

/// A protobuf message. Joining two gives the fields of both.
using Message = std::string;
using Names = std::vector<std::string>;

Message field(int number, std::int64_t value);
Message field(int number, std::string_view bytes);
Message float_field(int number, float value);

constexpr int kOnnxDouble = 11;
int onnx_type(DataType type);

/// With no data yet.
Message tensor_header(const std::string& name, int type, const Index& sizes);
/// With raw data.
Message tensor_proto(const std::string& name, const Array& values);
Message external_data(const std::vector<std::pair<std::string, std::string>>& entries);

Message attribute(const std::string& name, int value);
Message attribute(const std::string& name, float value);
Message attribute(const std::string& name, const char* value);
Message attribute(const std::string& name, const Index& values);
Message tensor_attribute(const std::string& name, const Message& tensor);
Message reference_attribute(const std::string& name, const std::string& reference);

/// `type` may be "domain:Name". `more` holds its attributes, and perhaps `named(...)`.
Message node_proto(const std::string& type, const Names& inputs, const Names& outputs, const Message& more = {});
inline Message named(const std::string& name) { return field(3, name); }

class ModelBuilder {
 public:
  explicit ModelBuilder(int opset = 20) : opset_(opset) {}

  /// A negative size is symbolic.
  ModelBuilder& input(const std::string& name, const Index& sizes, DataType type = DataType::float32);
  ModelBuilder& input_of_type(const std::string& name, const Index& sizes, int type);
  ModelBuilder& output(const std::string& name, DataType type = DataType::float32);
  ModelBuilder& weight(const std::string& name, const Array& values) { return weight(tensor_proto(name, values)); }
  ModelBuilder& weight(const Message& tensor) { return graph_field(field(5, tensor)); }
  ModelBuilder& node(const std::string& type, const Names& inputs, const Names& outputs, const Message& more = {}) {
    return graph_field(field(1, node_proto(type, inputs, outputs, more)));
  }
  /// In the domain "local". `defaults` are attributes.
  ModelBuilder& function(const std::string& name, const Names& inputs, const Names& outputs,
                         const std::vector<Message>& nodes, const std::vector<Message>& defaults = {});
  ModelBuilder& graph_field(const Message& more);

  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] Model load(const ModelOptions& options = {}) const;

 private:
  int opset_;
  Message graph_;
  Message functions_;
};

Model load_bytes(std::string_view bytes, const ModelOptions& options = {});
Array int64s(const Index& values);
Array floats(const Shape& shape, std::vector<double> values);

}  // namespace gltensor::test
