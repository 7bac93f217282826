#pragma once

#include <map>
#include <string>
#include <vector>

#include "onnx/program.h"

namespace gltensor::onnx {

/// Collects what a model has that we cannot run, so that its user learns all of it at once.
class Refusals {
 public:
  /// Notes an operator, opset, attribute, mode or type that is not supported. `step.op` may be null.
  void check_step(const Step& step, const OperatorId& id);
  void check_type(ElementType type, const std::string& where);
  void check_port(const ValueInfoProto& port, const std::string& where);
  /// Throws `unsupported` if anything was noted.
  void raise() const;

 private:
  void check_attribute(const Step& step, const std::string& name, const AttributeProto::Value& value);
  void note(const std::string& what, const std::string& where);

  std::map<std::string, std::vector<std::string>> places_;
};

}  // namespace gltensor::onnx
