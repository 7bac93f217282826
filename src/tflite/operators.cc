#include "tflite/operators.h"

#include <algorithm>
#include <charconv>

#include "gltensor/tflite/format.h"

namespace gltensor::tflite {
namespace {

OptionRule option_rule(std::string_view word) {
  using Kind = OptionRule::Kind;
  const std::vector<std::string_view> parts = model::words_of(word, ":=|");
  OptionRule rule{parts[0]};
  if (parts.size() == 1) return rule;
  if (word.find(':') != std::string_view::npos) {
    rule.kind = parts[1] == "b"   ? Kind::byte
                : parts[1] == "f" ? Kind::real
                : parts[1] == "v" ? Kind::list
                                  : Kind::subgraph;
  } else if (std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), rule.fallback).ec != std::errc()) {
    rule.kind = Kind::byte;
    rule.modes.assign(parts.begin() + 1, parts.end());
  }
  return rule;
}

}  // namespace

Operator::Operator(std::string_view name, std::string_view inputs, std::string_view options, Importer import,
                   Encoding encoding)
    : Signature(inputs), name(name), import(std::move(import)), encoding(encoding) {
  for (const std::string_view word : model::words_of(options)) this->options.push_back(option_rule(word));
}

Operator Operator::moving() && {
  moves = true;
  return std::move(*this);
}

Operator Operator::controlling(std::vector<Importer> parts) && {
  controls = true;
  steps = std::move(parts);
  return std::move(*this);
}

const Operators& all_operators() {
  static const Operators table = [] {
    Operators all;
    for (const auto part :
         {elementwise_operators, indexing_operators, gathering_operators, layer_operators, reduction_operators,
          sequence_operators, control_flow_operators, detection_operators, mediapipe_operators}) {
      for (Operator& row : part()) all.push_back(std::move(row));
    }
    std::sort(all.begin(), all.end(), [](const Operator& a, const Operator& b) { return a.name < b.name; });
    return all;
  }();
  return table;
}

const Operator* find_operator(std::string_view name, bool is_custom) {
  for (const Operator& row : all_operators()) {
    if (row.name == name && (row.encoding != Encoding::table) == is_custom) return &row;
  }
  return nullptr;
}

}  // namespace gltensor::tflite

std::vector<gltensor::TfliteOperator> gltensor::tflite_operators() {
  std::vector<TfliteOperator> listed;
  for (const tflite::Operator& row : tflite::all_operators())
    listed.push_back({std::string(row.name), row.encoding != tflite::Encoding::table});
  return listed;
}
