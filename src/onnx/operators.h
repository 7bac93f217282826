// The table from ONNX's operators to ours.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "model/network.h"

namespace gltensor::onnx {

class Arguments;

constexpr std::int64_t kFirstOpset = 6;
constexpr std::int64_t kLastOpset = 27;
constexpr std::string_view kMicrosoft = "com.microsoft";

/// An importer's outputs. It may give more than the node asks for.
struct Results {
  Results(Tensor only) : tensors{std::move(only)} {}             // NOLINT(google-explicit-constructor)
  Results(std::vector<Tensor> all) : tensors(std::move(all)) {}  // NOLINT(google-explicit-constructor)

  std::vector<Tensor> tensors;
};

struct InputRule {
  std::string_view name;
  model::Use use = model::Use::data;
  bool optional = false;
  bool repeats = false;
};

struct AttributeRule {
  std::string_view name;
  std::vector<std::string_view> modes{};  ///< What a string may be, with the default first.
  bool names_type = false;
};

/// An operator from one opset until the next row of that name. A row lists the inputs and attributes of all its opsets,
/// and an importer asks for either by name, so it needs no code for an attribute that later became an input.
struct Operator {
  using Importer = std::function<Results(const Arguments&)>;

  /// The lists are words, and all the text is string literals.
  ///   inputs      "x" is data, "#x" decides a shape and is needed on the host, and of "~x" only the shape and type
  ///               count; "x?" may be omitted, and "x*" is one or more
  ///   attributes  "axis", "mode=default|other", and "to:type" for one that names a type
  Operator(std::string_view name, std::int64_t since, std::string_view inputs, std::string_view attributes,
           Importer import, std::string_view domain = "");

  /// Null if it has none such.
  [[nodiscard]] const InputRule* input(std::size_t position) const;
  [[nodiscard]] const AttributeRule* attribute(std::string_view wanted) const;

  std::string_view domain;
  std::string_view name;
  std::int64_t since;
  std::vector<InputRule> inputs;
  std::vector<AttributeRule> attributes;
  Importer import;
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

}  // namespace gltensor::onnx
