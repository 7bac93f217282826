// The numbers of the fields are those of onnx.proto. Graphs in attributes are skipped, so nothing here recurses.
#include "onnx/reader.h"

#include "core/files.h"
#include "onnx/wire.h"

namespace gltensor::onnx {
namespace {

std::string domain_named(std::string_view name) { return std::string(name == "ai.onnx" ? "" : name); }

/// The value of an attribute that has only its type: some writers leave out a zero, and all leave out an empty list.
AttributeProto::Value implied_value(std::int64_t type) {
  switch (type) {
    case 1: return std::vector<float>{0};
    case 2: return std::vector<std::int64_t>{0};
    case 3: return std::string();
    case 6: return std::vector<float>();
    case 7: return std::vector<std::int64_t>();
    default: return {};
  }
}

class ModelReader {
 public:
  ModelReader(const DataFolder& folder, const Limits& limits)
      : tensors_(folder, limits), nodes_(limits.nodes, "nodes"), entries_(limits.entries, "names and attributes") {}

  ModelProto read(std::string_view message) {
    ModelProto model;
    bool has_graph = false;
    each(message, [&](const Field& field) {
      switch (field.number()) {
        case 2: model.producer = field.bytes(); break;
        case 7:
          read_graph(field.bytes(), model);
          has_graph = true;
          break;
        case 8: read_opset(field.bytes(), model.opsets); break;
        case 25: read_function(field.bytes(), model); break;
      }
    });
    if (!has_graph) fail(ErrorCode::bad_file, "it is truncated or not an ONNX model: it has no graph");
    if (model.opsets.empty()) fail(ErrorCode::bad_file, "it is truncated or not an ONNX model: it names no opset");
    model.weight_count = tensors_.count();
    return model;
  }

 private:
  /// For the messages whose fields take far more room in memory than in the file.
  template <class Visit>
  void each(std::string_view message, const Visit& visit) {
    for_each_field(message, [&](const Field& field) {
      entries_.spend();
      visit(field);
    });
  }

  void read_graph(std::string_view message, ModelProto& model) {
    each(message, [&](const Field& field) {
      switch (field.number()) {
        case 1: model.nodes.push_back(read_node(field.bytes())); break;
        case 5: model.initializers.push_back(tensors_.read(field.bytes())); break;
        case 11: model.inputs.push_back(read_value_info(field.bytes())); break;
        case 12: model.outputs.push_back(read_value_info(field.bytes())); break;
        case 15: model.initializers.push_back(tensors_.read_sparse(field.bytes())); break;
      }
    });
  }

  static void read_opset(std::string_view message, Opsets& opsets) {
    std::string domain;
    std::int64_t version = 0;
    for_each_field(message, [&](const Field& field) {
      if (field.number() == 1) domain = domain_named(field.bytes());
      if (field.number() == 2) version = field.integer();
    });
    opsets[domain] = std::max(opsets[domain], version);
  }

  void read_function(std::string_view message, ModelProto& model) {
    OperatorId id;
    FunctionProto function;
    each(message, [&](const Field& field) {
      switch (field.number()) {
        case 1: id.name = field.bytes(); break;
        case 4: function.inputs.emplace_back(field.bytes()); break;
        case 5: function.outputs.emplace_back(field.bytes()); break;
        case 7: function.nodes.push_back(read_node(field.bytes())); break;
        case 9: read_opset(field.bytes(), function.opsets); break;
        case 10: id.domain = domain_named(field.bytes()); break;
        case 11: read_attribute(field.bytes(), function.defaults); break;
        case 13: id.overload = field.bytes(); break;
      }
    });
    if (!model.functions.emplace(id, std::move(function)).second) {
      fail(ErrorCode::bad_file, "function {} is defined twice", in_quotes(id.name));
    }
  }

  NodeProto read_node(std::string_view message) {
    nodes_.spend();
    NodeProto node;
    each(message, [&](const Field& field) {
      switch (field.number()) {
        case 1: node.inputs.emplace_back(field.bytes()); break;
        case 2: node.outputs.emplace_back(field.bytes()); break;
        case 3: node.name = field.bytes(); break;
        case 4: node.id.name = field.bytes(); break;
        case 5: read_attribute(field.bytes(), node.attributes); break;
        case 7: node.id.domain = domain_named(field.bytes()); break;
        case 8: node.id.overload = field.bytes(); break;
      }
    });
    return node;
  }

  void read_attribute(std::string_view message, Attributes& attributes) {
    std::string name;
    std::int64_t type = 0;
    // By their AttributeType, since a writer may fill in the fields of other types with zeros.
    std::map<std::int64_t, AttributeProto::Value> values;
    std::vector<float> floats;
    std::vector<std::int64_t> integers;
    AttributeProto attribute;
    for_each_field(message, [&](const Field& field) {
      switch (field.number()) {
        case 1: name = field.bytes(); break;
        case 2: values[1] = std::vector{field.real()}; break;
        case 3: values[2] = std::vector{field.integer()}; break;
        case 4: values[3] = std::string(field.bytes()); break;
        case 5: values[4] = tensors_.read(field.bytes()); break;
        case 7: field.append_to(floats); break;
        case 8: field.append_to(integers); break;
        case 20: type = field.integer(); break;
        case 21: attribute.reference = field.bytes(); break;
        case 22: values[11] = tensors_.read_sparse(field.bytes()); break;
      }
    });
    if (!floats.empty()) values[6] = std::move(floats);
    if (!integers.empty()) values[7] = std::move(integers);
    const auto stated = type == 0 && values.size() == 1 ? values.begin() : values.find(type);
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
    const auto read_type = [&](const Field& field) {
      switch (field.number()) {
        case 1: read_tensor_type(field.bytes(), info); break;
        case 4: info.kind = "sequence"; break;
        case 5: info.kind = "map"; break;
        case 8: info.kind = "sparse tensor"; break;
        case 9: info.kind = "optional"; break;
      }
    };
    for_each_field(message, [&](const Field& field) {
      if (field.number() == 1) info.name = field.bytes();
      if (field.number() == 2) for_each_field(field.bytes(), read_type);
    });
    return info;
  }

  void read_tensor_type(std::string_view message, ValueInfoProto& info) {
    info.kind = "tensor";
    for_each_field(message, [&](const Field& field) {
      if (field.number() == 1) info.type = {field.integer()};
      if (field.number() != 2) return;
      std::vector<Dimension>& dimensions = info.dimensions.emplace();
      each(field.bytes(), [&](const Field& axis) {
        if (axis.number() == 1) dimensions.push_back(read_dimension(axis.bytes()));
      });
    });
  }

  static Dimension read_dimension(std::string_view message) {
    Dimension dimension;
    for_each_field(message, [&](const Field& field) {
      // Paddle writes -1 for a size that is open.
      if (field.number() == 1 && field.integer() >= 0) dimension.size = field.integer();
      if (field.number() == 2) dimension.name = field.bytes();
    });
    return dimension;
  }

  TensorReader tensors_;
  Allowance nodes_;
  Allowance entries_;
};

}  // namespace

ModelProto read_model(std::string_view bytes, const DataFolder& folder, const Limits& limits) {
  Allowance(limits.file_bytes, "bytes without its external data").spend(std::ssize(bytes));
  try {
    return ModelReader(folder, limits).read(bytes);
  } catch (const Error&) {
    refuse_known_formats(bytes, "an ONNX model");
    throw;
  }
}

}  // namespace gltensor::onnx
