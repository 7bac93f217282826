// docs/onnx-operators.md is what this prints.
#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "core/format.h"
#include "onnx/operators.h"

namespace gltensor::cli {
namespace {

std::string describe_inputs(const onnx::Operator& row) {
  std::vector<std::string> parts;
  for (const onnx::InputRule& input : row.inputs) {
    const std::string_view mark = input.use == onnx::InputRule::Use::host_values ? "**" : "";
    parts.push_back(text("{0}{1}{0}{2}", mark, input.name, input.repeats ? "..." : input.optional ? "?" : ""));
  }
  return join(parts);
}

std::string describe_attributes(const onnx::Operator& row) {
  std::vector<std::string> parts;
  for (const onnx::AttributeRule& attribute : row.attributes) {
    parts.push_back(text("{}{}", attribute.name, attribute.modes.empty() ? "" : text(" ({})", join(attribute.modes))));
  }
  std::sort(parts.begin(), parts.end());
  return join(parts);
}

}  // namespace

int list_operators() {
  std::cout << R"(# ONNX operators

This page is the output of `gltensor operators`. [onnx.md](onnx.md) has the types, limits and rules that apply to all.

A row lists the inputs and attributes of all its opsets. An input in bold is read on the host, since it decides a shape.
One with a question mark may be omitted. The first mode in brackets is the default.

| Operator | Opsets | Inputs | Attributes |
|---|---|---|---|
)";
  const onnx::Operators& rows = onnx::all_operators();
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const std::int64_t first = std::max(row->since, onnx::kFirstOpset);
    const std::int64_t last = row + 1 != rows.end() && row[1].name == row->name ? row[1].since - 1 : onnx::kLastOpset;
    const std::string opsets = first == last ? text("{}", first) : text("{} to {}", first, last);
    std::cout << text("| {} | {} | {} | {} |\n", row->name, row->domain.empty() ? opsets : std::string(row->domain),
                      describe_inputs(*row), describe_attributes(*row));
  }
  return 0;
}

}  // namespace gltensor::cli
