// Protobuf's wire format.
#pragma once

// In a namespace of ours, so that a host's own protozero of any version links beside it.
#define protozero gltensor::protozero  // NOLINT(bugprone-macro-parentheses)
#include <protozero/pbf_message.hpp>
#undef protozero

#include <string_view>
#include <vector>

#include "core/format.h"

namespace gltensor::onnx {

/// One field of a message. Asking for what it does not hold throws `bad_file`, where protozero would assert.
template <class Tag>
class Field {
 public:
  explicit Field(protozero::pbf_message<Tag> reader) : reader_(reader) {}

  [[nodiscard]] Tag tag() const { return reader_.tag(); }
  [[nodiscard]] std::int64_t integer() const { return as(Wire::varint).get_int64(); }
  [[nodiscard]] float real() const { return as(Wire::fixed32).get_float(); }
  /// A string, or a message.
  [[nodiscard]] std::string_view bytes() const {
    const protozero::data_view view = as(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }

  /// A repeated field, which may be packed or not.
  void append_to(std::vector<std::int64_t>& list) const {
    if (reader_.wire_type() != Wire::length_delimited) return list.push_back(integer());
    for (const std::int64_t value : as(Wire::length_delimited).get_packed_int64()) list.push_back(value);
  }
  void append_to(std::vector<float>& list) const {
    if (reader_.wire_type() != Wire::length_delimited) return list.push_back(real());
    for (const float value : as(Wire::length_delimited).get_packed_float()) list.push_back(value);
  }
  void append_to(std::vector<double>& list) const {
    if (reader_.wire_type() != Wire::length_delimited) return list.push_back(as(Wire::fixed64).get_double());
    for (const double value : as(Wire::length_delimited).get_packed_double()) list.push_back(value);
  }

 private:
  using Wire = protozero::pbf_wire_type;

  [[nodiscard]] protozero::pbf_reader as(Wire wire) const {
    if (reader_.wire_type() == wire) return reader_;
    fail(ErrorCode::bad_file, "it is corrupt or not ONNX: field {} of a message has the wrong encoding",
         static_cast<std::uint32_t>(tag()));
  }

  protozero::pbf_message<Tag> reader_;
};

/// `Tag` is the enumeration of the message's fields.
template <class Tag, class Visit>
void for_each_field(std::string_view message, const Visit& visit) {
  try {
    for (protozero::pbf_message<Tag> reader(message.data(), message.size()); reader.next(); reader.skip())
      visit(Field<Tag>(reader));
  } catch (const protozero::end_of_buffer_exception&) {
    fail(ErrorCode::bad_file, "it is truncated, corrupt or not ONNX: a field runs past the end of its message");
  } catch (const protozero::exception& error) {
    fail(ErrorCode::bad_file, "it is corrupt or not ONNX: {}", error.what());
  }
}

}  // namespace gltensor::onnx
