// The parts of ONNX's messages that running a model needs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gltensor/model/model.h"

namespace gltensor::onnx {

/// A type that tensors lack, whose values lie in one of another. guest_types.h has the rules.
enum class Guest { none, uint16, uint32, uint64, float64 };

/// One of TensorProto's data types, by its number.
struct ElementType {
  std::int64_t number = 0;

  /// The type of the tensors that hold it, if any can.
  [[nodiscard]] std::optional<DataType> supported() const;
  [[nodiscard]] Guest guest() const;
};
std::string to_string(ElementType type);

struct TensorProto {
  std::string name;
  ElementType type;
  Tensor values;  ///< A constant, or no tensor if the type is not supported. Doubles are the int64 of their bits.
};

struct GraphProto;

struct AttributeProto {
  /// A single number is a list of one. What no supported operator takes is left out.
  using Value = std::variant<std::monostate, std::vector<std::int64_t>, std::vector<float>, std::string,
                             std::vector<std::string>, TensorProto, std::shared_ptr<const GraphProto>>;

  Value value;
  std::string reference;  ///< In a function: the attribute of the call that stands here.
};

/// Shared, since each call of a function has those of its nodes.
using Attributes = std::map<std::string, std::shared_ptr<const AttributeProto>, std::less<>>;
/// By domain. ONNX's own is "".
using Opsets = std::map<std::string, std::int64_t>;

struct OperatorId {
  std::string domain;
  std::string name;
  std::string overload;

  bool operator<(const OperatorId& other) const {
    return std::tie(domain, name, overload) < std::tie(other.domain, other.name, other.overload);
  }
};

struct NodeProto {
  std::string name;
  OperatorId id;
  std::vector<std::string> inputs;  ///< An empty name is an omitted one, as in `outputs`.
  std::vector<std::string> outputs;
  Attributes attributes;
};

struct ValueInfoProto {
  std::string name;
  ElementType type;
  std::string_view kind;  ///< "tensor", "sequence" and so on, or empty if it has no type.
  std::optional<std::vector<Dimension>> dimensions;
};

struct FunctionProto {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes defaults;
  std::vector<NodeProto> nodes;
  Opsets opsets;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct ModelProto {
  std::string producer;
  Opsets opsets;
  GraphProto graph;
  std::map<OperatorId, FunctionProto> functions;
  std::int64_t weight_count = 0;  ///< The elements of all its tensors.
};

}  // namespace gltensor::onnx
