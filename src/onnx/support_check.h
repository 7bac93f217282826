#pragma once

#include <string>

#include "model/refusals.h"
#include "onnx/bound_node.h"

namespace gltensor::onnx {

/// Refusals by ONNX's rules.
class SupportCheck : public model::Refusals {
 public:
  /// Notes an operator, opset, attribute, mode or type that is not supported. `node.op` may be null.
  void check_node(const BoundNode& node, const OperatorId& id);
  void check_type(ElementType type, const std::string& where);
  void check_port(const ValueInfoProto& port, const std::string& where);

 private:
  void check_attribute(const BoundNode& node, const std::string& name, const AttributeProto::Value& value);
};

}  // namespace gltensor::onnx
