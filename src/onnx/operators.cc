#include "onnx/operators.h"

#include <algorithm>
#include <tuple>

#include "gltensor/onnx/format.h"

namespace gltensor::onnx {
namespace {

using model::words_of;

AttributeRule attribute_rule(std::string_view word) {
  if (word.ends_with(":type")) return {.name = word.substr(0, word.find(':')), .names_type = true};
  const std::vector<std::string_view> parts = words_of(word, "=|");
  return {parts[0], {parts.begin() + 1, parts.end()}};
}

}  // namespace

Operator::Operator(std::string_view name, std::int64_t since, std::string_view inputs, std::string_view attributes,
                   Importer import, std::string_view domain)
    : Signature(inputs), domain(domain), name(name), since(since), import(std::move(import)) {
  for (const std::string_view word : words_of(attributes, " ")) this->attributes.push_back(attribute_rule(word));
}

Operator Operator::controlling() && {
  controls = true;
  return std::move(*this);
}

const AttributeRule* Operator::attribute(std::string_view wanted) const {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const AttributeRule& rule) { return rule.name == wanted; });
  return found == attributes.end() ? nullptr : &*found;
}

const Operators& all_operators() {
  static const Operators table = [] {
    Operators all;
    for (const auto part :
         {elementwise_operators, indexing_operators, reduction_operators, window_operators, normalization_operators,
          resampling_operators, quantized_operators, control_flow_operators, sequence_operators, selection_operators,
          scatter_operators, recurrent_operators, signal_operators, bitwise_operators, attention_operators,
          fused_operators, loss_operators, einsum_operators, region_operators}) {
      for (Operator& row : part()) all.push_back(std::move(row));
    }
    std::sort(all.begin(), all.end(), [](const Operator& a, const Operator& b) {
      return std::tie(a.domain, a.name, a.since) < std::tie(b.domain, b.name, b.since);
    });
    return all;
  }();
  return table;
}

const Operator* find_operator(std::string_view domain, std::string_view name, std::int64_t opset) {
  const Operator* found = nullptr;
  for (const Operator& row : all_operators()) {
    if (row.name == name && row.domain == domain && (!found || row.since <= opset)) found = &row;
  }
  return found;
}

}  // namespace gltensor::onnx

std::vector<gltensor::OnnxOperator> gltensor::onnx_operators() {
  std::vector<OnnxOperator> listed;
  for (const onnx::Operator& row : onnx::all_operators()) {
    if (!listed.empty() && listed.back().name == row.name && listed.back().domain == row.domain)
      listed.back().last_opset = row.since - 1;
    OnnxOperator next{std::string(row.name), std::string(row.domain), std::max(row.since, onnx::kFirstOpset),
                      onnx::kLastOpset};
    for (const onnx::InputRule& input : row.inputs) {
      next.inputs.push_back(
          {std::string(input.name), input.optional, input.repeats, input.use == model::Use::host_values});
    }
    for (const onnx::AttributeRule& attribute : row.attributes) {
      next.attributes.push_back({std::string(attribute.name), {attribute.modes.begin(), attribute.modes.end()}});
    }
    listed.push_back(std::move(next));
  }
  return listed;
}
