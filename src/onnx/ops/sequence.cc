// Sequences, whose lengths are known while recording, and optional values.
#include <algorithm>

#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

using Tensors = std::vector<Tensor>;

Tensors members_of(const Arguments& node) {
  const std::optional<Tensors>& members = node.items()[0].sequence;
  if (!members) fail(ErrorCode::bad_file, "its first input is no sequence");
  node.spend(std::ssize(*members));
  return *members;
}

/// From 0, and below `end`.
std::int64_t position_in(const Arguments& node, const Tensors& members, std::int64_t end) {
  const std::int64_t given = node.integer("position", end - 1);
  const std::int64_t position = given < 0 ? given + std::ssize(members) : given;
  if (position < 0 || position >= end)
    fail(ErrorCode::invalid_argument, "a sequence of {} has no position {}", members.size(), given);
  return position;
}

Tensor import_sequence_at(const Arguments& node) {
  const Tensors members = members_of(node);
  return members[position_in(node, members, std::ssize(members))];
}

Item import_sequence_insert(const Arguments& node) {
  Tensors members = members_of(node);
  members.insert(members.begin() + position_in(node, members, std::ssize(members) + 1), node.tensor("x"));
  return Item::sequence_of(std::move(members));
}

Item import_sequence_erase(const Arguments& node) {
  Tensors members = members_of(node);
  members.erase(members.begin() + position_in(node, members, std::ssize(members)));
  return Item::sequence_of(std::move(members));
}

Item import_split_to_sequence(const Arguments& node) {
  constexpr std::int64_t kMostParts = 65536;
  const int axis = node.axis(0);
  const std::int64_t length = node.shape()[axis];
  Sizes sizes = node.integers("split");
  if (!node.has("split") || node.tensor("split").shape().rank() == 0) {
    const std::int64_t each = node.integer("split", 1);
    if (each < 1) fail(ErrorCode::invalid_argument, "its split is {}", each);
    if (length / each > kMostParts)
      fail(ErrorCode::limit_exceeded, "it makes {} parts; the limit is {}", length / each, kMostParts);
    sizes.assign(length / each, each);
    if (length % each != 0) sizes.push_back(length % each);
  }
  Tensors parts = sizes.empty() ? Tensors() : split(node.x(), sizes, axis);
  if (!node.has("split") && !node.flag("keepdims", true)) {
    for (Tensor& part : parts) part = squeeze(part, axis);
  }
  return Item::sequence_of(std::move(parts));
}

Tensor import_concat_from_sequence(const Arguments& node) {
  return node.flag("new_axis") ? stacked(members_of(node), node.small("axis"))
                               : concat(members_of(node), node.small("axis"));
}

Item first_item(const Arguments& node) { return node.items().empty() ? Item() : node.items()[0]; }

Item import_optional_get(const Arguments& node) {
  if (!first_item(node)) fail(ErrorCode::invalid_argument, "the optional value is empty");
  return first_item(node);
}

}  // namespace

Operators sequence_operators() {
  using Node = const Arguments&;
  return {
      {"ConcatFromSequence", 11, "@sequence", "axis new_axis", import_concat_from_sequence},
      {"Optional", 15, "@x?", "type", first_item},
      {"OptionalGetElement", 15, "@x", "", import_optional_get},
      {"OptionalHasElement", 15, "@x?", "",
       [](Node node) { return full({}, first_item(node) ? 1 : 0, DataType::boolean); }},
      {"SequenceAt", 11, "@sequence #position", "", import_sequence_at},
      {"SequenceConstruct", 11, "x*", "", [](Node node) { return Item::sequence_of(node.inputs()); }},
      {"SequenceEmpty", 11, "", "dtype", [](Node /*node*/) { return Item::sequence_of({}); }},
      {"SequenceErase", 11, "@sequence #position?", "", import_sequence_erase},
      {"SequenceInsert", 11, "@sequence x #position?", "", import_sequence_insert},
      {"SequenceLength", 11, "@sequence", "",
       [](Node node) { return reshape(list_of({std::ssize(members_of(node))}), {}); }},
      {"SplitToSequence", 11, "x #split?", "axis keepdims", import_split_to_sequence},
  };
}

}  // namespace gltensor::onnx
