#include "onnx/reader.h"

#include "core/files.h"
#include "onnx/fields.h"
#include "onnx/wire.h"

namespace gltensor::onnx {
namespace {

std::string domain_named(std::string_view name) { return std::string(name == "ai.onnx" ? "" : name); }

/// The value of an attribute that has only its type: some writers leave out a zero, and all leave out an empty list.
AttributeProto::Value implied_value(AttributeType type) {
  switch (type) {
    case AttributeType::real: return std::vector<float>{0};
    case AttributeType::integer: return std::vector<std::int64_t>{0};
    case AttributeType::string: return std::string();
    case AttributeType::reals: return std::vector<float>();
    case AttributeType::integers: return std::vector<std::int64_t>();
    default: return {};
  }
}

class ModelReader {
 public:
  ModelReader(const DataFolder& folder, const model::Limits& limits)
      : tensors_(folder, limits),
        nodes_(limits.nodes, "nodes"),
        entries_(limits.entries, "names and attributes"),
        depth_left_(limits.nesting) {}

  ModelProto read(std::string_view message) {
    ModelProto model;
    bool has_graph = false;
    each<ModelField>(message, [&](const Field<ModelField>& field) {
      switch (field.tag()) {
        case ModelField::producer_name: model.producer = field.bytes(); break;
        case ModelField::graph:
          read_graph(field.bytes(), model.graph);
          has_graph = true;
          break;
        case ModelField::opset_import: read_opset(field.bytes(), model.opsets); break;
        case ModelField::functions: read_function(field.bytes(), model); break;
      }
    });
    if (!has_graph) fail(ErrorCode::bad_file, "it is truncated or not an ONNX model: it has no graph");
    if (model.opsets.empty()) fail(ErrorCode::bad_file, "it is truncated or not an ONNX model: it names no opset");
    model.weight_count = tensors_.count();
    return model;
  }

 private:
  /// For the messages whose fields take far more room in memory than in the file.
  template <class Tag, class Visit>
  void each(std::string_view message, const Visit& visit) {
    for_each_field<Tag>(message, [&](const Field<Tag>& field) {
      entries_.spend();
      visit(field);
    });
  }

  void read_graph(std::string_view message, GraphProto& graph) {
    each<GraphField>(message, [&](const Field<GraphField>& field) {
      switch (field.tag()) {
        case GraphField::node: graph.nodes.push_back(read_node(field.bytes())); break;
        case GraphField::initializer: graph.initializers.push_back(tensors_.read(field.bytes())); break;
        case GraphField::input: graph.inputs.push_back(read_value_info(field.bytes())); break;
        case GraphField::output: graph.outputs.push_back(read_value_info(field.bytes())); break;
        case GraphField::sparse_initializer: graph.initializers.push_back(tensors_.read_sparse(field.bytes())); break;
      }
    });
  }

  std::shared_ptr<const GraphProto> read_body(std::string_view message) {
    if (depth_left_-- == 0) fail(ErrorCode::limit_exceeded, "its graphs nest too deeply");
    const auto body = std::make_shared<GraphProto>();
    read_graph(message, *body);
    ++depth_left_;
    return body;
  }

  static void read_opset(std::string_view message, Opsets& opsets) {
    std::string domain;
    std::int64_t version = 0;
    for_each_field<OpsetField>(message, [&](const Field<OpsetField>& field) {
      if (field.tag() == OpsetField::domain) domain = domain_named(field.bytes());
      if (field.tag() == OpsetField::version) version = field.integer();
    });
    opsets[domain] = std::max(opsets[domain], version);
  }

  void read_function(std::string_view message, ModelProto& model) {
    OperatorId id;
    FunctionProto function;
    each<FunctionField>(message, [&](const Field<FunctionField>& field) {
      switch (field.tag()) {
        case FunctionField::name: id.name = field.bytes(); break;
        case FunctionField::input: function.inputs.emplace_back(field.bytes()); break;
        case FunctionField::output: function.outputs.emplace_back(field.bytes()); break;
        case FunctionField::node: function.nodes.push_back(read_node(field.bytes())); break;
        case FunctionField::opset_import: read_opset(field.bytes(), function.opsets); break;
        case FunctionField::domain: id.domain = domain_named(field.bytes()); break;
        case FunctionField::attribute_proto: read_attribute(field.bytes(), function.defaults); break;
        case FunctionField::overload: id.overload = field.bytes(); break;
      }
    });
    if (!model.functions.emplace(id, std::move(function)).second) {
      fail(ErrorCode::bad_file, "function {} is defined twice", in_quotes(id.name));
    }
  }

  NodeProto read_node(std::string_view message) {
    nodes_.spend();
    NodeProto node;
    each<NodeField>(message, [&](const Field<NodeField>& field) {
      switch (field.tag()) {
        case NodeField::input: node.inputs.emplace_back(field.bytes()); break;
        case NodeField::output: node.outputs.emplace_back(field.bytes()); break;
        case NodeField::name: node.name = field.bytes(); break;
        case NodeField::op_type: node.id.name = field.bytes(); break;
        case NodeField::attribute: read_attribute(field.bytes(), node.attributes); break;
        case NodeField::domain: node.id.domain = domain_named(field.bytes()); break;
        case NodeField::overload: node.id.overload = field.bytes(); break;
      }
    });
    return node;
  }

  void read_attribute(std::string_view message, Attributes& attributes) {
    std::string name;
    AttributeType type = AttributeType::undefined;
    // By their type, since a writer may fill in the fields of other types with zeros.
    std::map<AttributeType, AttributeProto::Value> values;
    std::vector<float> floats;
    std::vector<std::int64_t> integers;
    std::vector<std::string> strings;
    AttributeProto attribute;
    for_each_field<AttributeField>(message, [&](const Field<AttributeField>& field) {
      switch (field.tag()) {
        case AttributeField::name: name = field.bytes(); break;
        case AttributeField::f: values[AttributeType::real] = std::vector{field.real()}; break;
        case AttributeField::i: values[AttributeType::integer] = std::vector{field.integer()}; break;
        case AttributeField::s: values[AttributeType::string] = std::string(field.bytes()); break;
        case AttributeField::t: values[AttributeType::tensor] = tensors_.read(field.bytes()); break;
        case AttributeField::g: values[AttributeType::graph] = read_body(field.bytes()); break;
        case AttributeField::strings:
          entries_.spend();
          strings.emplace_back(field.bytes());
          break;
        case AttributeField::floats: field.append_to(floats); break;
        case AttributeField::ints: field.append_to(integers); break;
        case AttributeField::type: type = static_cast<AttributeType>(field.integer()); break;
        case AttributeField::ref_attr_name: attribute.reference = field.bytes(); break;
        case AttributeField::sparse_tensor:
          values[AttributeType::sparse_tensor] = tensors_.read_sparse(field.bytes());
          break;
      }
    });
    if (!floats.empty()) values[AttributeType::reals] = std::move(floats);
    if (!integers.empty()) values[AttributeType::integers] = std::move(integers);
    if (!strings.empty()) values[AttributeType::strings] = std::move(strings);
    const auto stated = type == AttributeType::undefined && values.size() == 1 ? values.begin() : values.find(type);
    if (stated == values.end() && !values.empty()) {
      fail(ErrorCode::bad_file, "it is corrupt: attribute {} does not hold the type that it states", in_quotes(name));
    }
    attribute.value = stated == values.end() ? implied_value(type) : std::move(stated->second);
    if (!attributes.emplace(name, std::make_shared<AttributeProto>(std::move(attribute))).second) {
      fail(ErrorCode::bad_file, "a node has attribute {} twice", in_quotes(name));
    }
  }

  ValueInfoProto read_value_info(std::string_view message) {
    ValueInfoProto info;
    const auto read_type = [&](const Field<TypeField>& field) {
      switch (field.tag()) {
        case TypeField::tensor: read_tensor_type(field.bytes(), info); break;
        case TypeField::sequence: info.kind = "sequence"; break;
        case TypeField::map: info.kind = "map"; break;
        case TypeField::sparse_tensor: info.kind = "sparse tensor"; break;
        case TypeField::optional: info.kind = "optional"; break;
      }
    };
    for_each_field<ValueInfoField>(message, [&](const Field<ValueInfoField>& field) {
      if (field.tag() == ValueInfoField::name) info.name = field.bytes();
      if (field.tag() == ValueInfoField::type) for_each_field<TypeField>(field.bytes(), read_type);
    });
    return info;
  }

  void read_tensor_type(std::string_view message, ValueInfoProto& info) {
    info.kind = "tensor";
    for_each_field<TensorTypeField>(message, [&](const Field<TensorTypeField>& field) {
      if (field.tag() == TensorTypeField::elem_type) info.type = {field.integer()};
      if (field.tag() != TensorTypeField::shape) return;
      std::vector<Dimension>& dimensions = info.dimensions.emplace();
      each<ShapeField>(field.bytes(), [&](const Field<ShapeField>& axis) {
        if (axis.tag() == ShapeField::dim) dimensions.push_back(read_dimension(axis.bytes()));
      });
    });
  }

  static Dimension read_dimension(std::string_view message) {
    Dimension dimension;
    for_each_field<DimensionField>(message, [&](const Field<DimensionField>& field) {
      // Paddle writes -1 for a size that is open.
      if (field.tag() == DimensionField::value && field.integer() >= 0) dimension.size = field.integer();
      if (field.tag() == DimensionField::param) dimension.name = field.bytes();
    });
    return dimension;
  }

  TensorReader tensors_;
  Allowance nodes_;
  Allowance entries_;
  int depth_left_;
};

}  // namespace

ModelProto read_model(std::string_view bytes, const DataFolder& folder, const model::Limits& limits) {
  Allowance(limits.file_bytes, "bytes without its external data").spend(std::ssize(bytes));
  try {
    return ModelReader(folder, limits).read(bytes);
  } catch (const Error&) {
    refuse_known_formats(bytes, "an ONNX model");
    throw;
  }
}

}  // namespace gltensor::onnx
