// docs/model-operators.md is what this prints.
#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "core/format.h"
#include "gltensor/onnx/format.h"
#include "gltensor/tflite/format.h"

namespace gltensor::cli {
namespace {

std::string describe_inputs(const OnnxOperator& row) {
  std::vector<std::string> parts;
  for (const OnnxOperator::Input& input : row.inputs) {
    const std::string_view mark = input.decides_shapes ? "**" : "";
    parts.push_back(text("{0}{1}{0}{2}", mark, input.name, input.repeats ? "..." : input.optional ? "?" : ""));
  }
  return join(parts);
}

std::string describe_attributes(const OnnxOperator& row) {
  std::vector<std::string> parts;
  for (const OnnxOperator::Attribute& attribute : row.attributes) {
    parts.push_back(text("{}{}", attribute.name, attribute.modes.empty() ? "" : text(" ({})", join(attribute.modes))));
  }
  std::sort(parts.begin(), parts.end());
  return join(parts);
}

}  // namespace

int list_operators() {
  std::cout << R"(# The operators that a model may have

This page is the output of `gltensor operators`. [onnx.md](onnx.md) and [tflite.md](tflite.md) have the types and
rules that apply to all.

## ONNX

A row lists the inputs and attributes of all its opsets. An input in bold is read on the host, since it decides a shape.
One with a question mark may be omitted. The first mode in brackets is the default.

| Operator | Opsets | Inputs | Attributes |
|---|---|---|---|
)";
  for (const OnnxOperator& row : onnx_operators()) {
    const std::string opsets = row.first_opset == row.last_opset ? text("{}", row.first_opset)
                                                                 : text("{} to {}", row.first_opset, row.last_opset);
    std::cout << text("| {} | {} | {} | {} |\n", row.name, row.domain.empty() ? opsets : row.domain,
                      describe_inputs(row), describe_attributes(row));
  }
  std::cout << "\n## TensorFlow Lite\n\n| Operator | Kind |\n|---|---|\n";
  for (const TfliteOperator& row : tflite_operators())
    std::cout << text("| {} | {} |\n", row.name, row.is_custom ? "Custom" : "Built in");
  return 0;
}

}  // namespace gltensor::cli
