#include "onnx/operators.h"

#include <algorithm>
#include <tuple>

#include "gltensor/onnx/format.h"

namespace gltensor::onnx {
namespace {

std::vector<std::string_view> words_of(std::string_view list, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    words.push_back(list.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

InputRule input_rule(std::string_view word) {
  InputRule rule{.name = word, .optional = word.ends_with('?'), .repeats = word.ends_with('*')};
  if (word.starts_with('#')) rule.use = model::Use::host_values;
  if (word.starts_with('~')) rule.use = model::Use::shape_only;
  if (rule.use != model::Use::data) rule.name.remove_prefix(1);
  if (rule.optional || rule.repeats) rule.name.remove_suffix(1);
  return rule;
}

AttributeRule attribute_rule(std::string_view word) {
  if (word.ends_with(":type")) return {.name = word.substr(0, word.find(':')), .names_type = true};
  const std::vector<std::string_view> parts = words_of(word, "=|");
  return {parts[0], {parts.begin() + 1, parts.end()}};
}

}  // namespace

Operator::Operator(std::string_view name, std::int64_t since, std::string_view inputs, std::string_view attributes,
                   Importer import, std::string_view domain)
    : domain(domain), name(name), since(since), import(std::move(import)) {
  for (const std::string_view word : words_of(inputs, " ")) this->inputs.push_back(input_rule(word));
  for (const std::string_view word : words_of(attributes, " ")) this->attributes.push_back(attribute_rule(word));
}

const InputRule* Operator::input(std::size_t position) const {
  if (position < inputs.size()) return &inputs[position];
  return !inputs.empty() && inputs.back().repeats ? &inputs.back() : nullptr;
}

const AttributeRule* Operator::attribute(std::string_view wanted) const {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const AttributeRule& rule) { return rule.name == wanted; });
  return found == attributes.end() ? nullptr : &*found;
}

const Operators& all_operators() {
  static const Operators table = [] {
    Operators all;
    for (const auto part : {elementwise_operators, indexing_operators, reduction_operators, window_operators,
                            normalization_operators, resampling_operators, quantized_operators}) {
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
    if (!listed.empty() && listed.back().name == row.name) listed.back().last_opset = row.since - 1;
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
