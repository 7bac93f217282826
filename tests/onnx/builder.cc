#include "onnx/builder.h"

#include <bit>

#include "graph/fold.h"
#include "onnx/proto.h"
#include "runtime/access.h"

namespace gltensor::test {
namespace {

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value > 0x7f; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

Message repeated(int number, const Names& items) {
  Message all;
  for (const std::string& item : items) all += field(number, item);
  return all;
}

Message typed_attribute(const std::string& name, int type, const Message& value) {
  return field(5, field(1, name) + value + field(20, type));
}

}  // namespace

Message field(int number, std::int64_t value) { return varint(number << 3) + varint(value); }
Message field(int number, std::string_view bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()).append(bytes);
}
Message float_field(int number, float value) {
  return varint(number << 3 | 5).append(std::bit_cast<std::array<char, 4>>(value).data(), 4);
}

int onnx_type(DataType type) {
  int number = 1;
  while (onnx::ElementType{number}.supported() != type || onnx::ElementType{number}.guest() != onnx::Guest::none)
    ++number;
  return number;
}

Message tensor_header(const std::string& name, int type, const Index& sizes) {
  Message header;
  for (const std::int64_t size : sizes) header += field(1, size);
  return header + field(2, type) + field(8, name);
}

Message tensor_proto(const std::string& name, const Array& values) {
  const graph::ValuesPtr data = graph::fold(runtime::Access::node(values.constant()));
  return tensor_header(name, onnx_type(values.type), values.sizes()) +
         field(9, {data->data<char>(), data->bytes().size()});
}

Message external_data(const std::vector<std::pair<std::string, std::string>>& entries) {
  Message all = field(14, 1);
  for (const auto& [key, value] : entries) all += field(13, field(1, key) + field(2, value));
  return all;
}

Message attribute(const std::string& name, int value) { return typed_attribute(name, 2, field(3, value)); }
Message attribute(const std::string& name, float value) { return typed_attribute(name, 1, float_field(2, value)); }
Message attribute(const std::string& name, const char* value) { return typed_attribute(name, 3, field(4, value)); }
Message attribute(const std::string& name, const Index& values) {
  Message all;
  for (const std::int64_t value : values) all += field(8, value);
  return typed_attribute(name, 7, all);
}
Message tensor_attribute(const std::string& name, const Message& tensor) {
  return typed_attribute(name, 4, field(5, tensor));
}
Message reference_attribute(const std::string& name, const std::string& reference) {
  return typed_attribute(name, 1, field(21, reference));
}

Message node_proto(const std::string& type, const Names& inputs, const Names& outputs, const Message& more) {
  const std::size_t colon = type.find(':');
  const Message domain = colon == std::string::npos ? "" : field(7, type.substr(0, colon));
  return repeated(1, inputs) + repeated(2, outputs) + field(4, type.substr(colon + 1)) + domain + more;
}

ModelBuilder& ModelBuilder::graph_field(const Message& more) {
  graph_ += more;
  return *this;
}

ModelBuilder& ModelBuilder::input(const std::string& name, const Index& sizes, DataType type) {
  return input_of_type(name, sizes, onnx_type(type));
}

ModelBuilder& ModelBuilder::input_of_type(const std::string& name, const Index& sizes, int type) {
  Message shape;
  for (const std::int64_t size : sizes) shape += field(1, size < 0 ? field(2, "n") : field(1, size));
  return graph_field(field(11, field(1, name) + field(2, field(1, field(1, type) + field(2, shape)))));
}

ModelBuilder& ModelBuilder::output(const std::string& name, DataType type) {
  return graph_field(field(12, field(1, name) + field(2, field(1, field(1, onnx_type(type))))));
}

ModelBuilder& ModelBuilder::function(const std::string& name, const Names& inputs, const Names& outputs,
                                     const std::vector<Message>& nodes, const std::vector<Message>& defaults) {
  Message body = field(1, name) + repeated(4, inputs) + repeated(5, outputs) + repeated(7, nodes) + field(10, "local");
  // The same message as a node's, under another number.
  for (const Message& value : defaults) body += varint(11 << 3 | 2) + value.substr(1);
  functions_ += field(25, body);
  return *this;
}

std::string ModelBuilder::bytes() const {
  return field(1, 9) + field(7, graph_) + functions_ + field(8, field(2, opset_));
}
Model ModelBuilder::load(const ModelOptions& options) const { return load_bytes(bytes(), options); }

Model load_bytes(std::string_view bytes, const ModelOptions& options) {
  return Model::from_memory(std::as_bytes(std::span(bytes.data(), bytes.size())), options);
}

Array int64s(const Index& values) { return {{std::ssize(values)}, DataType::int64, {values.begin(), values.end()}}; }
Array floats(const Shape& shape, std::vector<double> values) { return {shape, DataType::float32, std::move(values)}; }

}  // namespace gltensor::test
