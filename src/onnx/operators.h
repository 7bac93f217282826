// The table from ONNX's operators to ours.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "model/signature.h"

namespace gltensor::onnx {

class Arguments;

constexpr std::int64_t kFirstOpset = 6;
constexpr std::int64_t kLastOpset = 27;
constexpr std::string_view kMicrosoft = "com.microsoft";

using model::InputRule;
using model::Results;

struct AttributeRule {
  std::string_view name;
  std::vector<std::string_view> modes{};  ///< What a string may be, with the default first.
  bool names_type = false;
};

/// An operator from one opset until the next row of that name. A row lists the inputs and attributes of all its opsets,
/// and an importer asks for either by name, so it needs no code for an attribute that later became an input.
struct Operator : model::Signature {
  using Importer = std::function<Results(const Arguments&)>;

  /// The lists are words, and all the text is string literals. An attribute is "axis", "mode=default|other", or
  /// "to:type" for one that names a type.
  Operator(std::string_view name, std::int64_t since, std::string_view inputs, std::string_view attributes,
           Importer import, std::string_view domain = "");

  /// The same row, for an importer that calls networks or asks for values.
  [[nodiscard]] Operator controlling() &&;

  /// Null if it has none such.
  [[nodiscard]] const AttributeRule* attribute(std::string_view wanted) const;

  std::string_view domain;
  std::string_view name;
  std::int64_t since;
  std::vector<AttributeRule> attributes;
  Importer import;
  bool controls = false;
};

using Operators = std::vector<Operator>;

/// Sorted by domain, name and opset.
const Operators& all_operators();
/// The row for an opset, or null. An opset before the first row gets that row, as exporters use some operators early.
const Operator* find_operator(std::string_view domain, std::string_view name, std::int64_t opset);

// The parts of the table, in ops/.
Operators elementwise_operators();
Operators indexing_operators();
Operators reduction_operators();
Operators window_operators();
Operators normalization_operators();
Operators resampling_operators();
Operators quantized_operators();
Operators control_flow_operators();
Operators sequence_operators();
Operators selection_operators();
Operators scatter_operators();
Operators recurrent_operators();
Operators signal_operators();
Operators bitwise_operators();
Operators attention_operators();
Operators fused_operators();
Operators loss_operators();
Operators einsum_operators();
Operators region_operators();

}  // namespace gltensor::onnx
