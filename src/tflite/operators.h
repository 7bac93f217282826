// The table from TensorFlow Lite's operators to ours.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/signature.h"

namespace gltensor::tflite {

class Arguments;
using model::Results;

struct OptionRule {
  enum class Kind { integer, byte, real, list, subgraph };

  std::string_view name;
  Kind kind = Kind::integer;
  int fallback = 0;
  std::vector<std::string_view> modes{};  ///< The names of an enumeration's values, as far as they are supported.
};

/// Where an operator has its options.
enum class Encoding {
  table,        ///< A built-in operator's.
  flex_map,     ///< A custom operator's, by name.
  packed_ints,  ///< A custom operator's, as a C struct.
};

/// An importer works on real values. Its inputs are dequantised for it, and its results are given the activation, the
/// type and the quantisation that the file declares.
struct Operator : model::Signature {
  using Importer = std::function<Results(Arguments&)>;

  /// All the text is string literals. An input such as "-x?" is not supported. The options are in the order of their
  /// fields: "axis" is an int32, "size=1" one with a default, "on:b" a byte, "alpha:f" a float, "axes:v" a list,
  /// "body:s" a subgraph, "mode=FIRST|SECOND" an enumeration, and "_" a field that does not matter.
  Operator(std::string_view name, std::string_view inputs, std::string_view options, Importer import,
           Encoding encoding = Encoding::table);

  /// The same row, for one that only moves or selects values. It gets them as they are if nothing is requantised.
  [[nodiscard]] Operator moving() &&;
  /// For one that calls networks or asks for values. What it computes itself is in `parts`, each of which is a plan.
  [[nodiscard]] Operator controlling(std::vector<Importer> parts = {}) &&;

  std::string_view name;
  std::vector<OptionRule> options;
  Importer import;
  Encoding encoding;
  bool moves = false;
  bool controls = false;
  std::vector<Importer> steps{};
};

using Operators = std::vector<Operator>;

// The option that many share.
#define GLTENSOR_FUSED_ACTIVATION "activation=NONE|RELU|RELU_N1_TO_1|RELU6|TANH"

/// Sorted by name.
const Operators& all_operators();
/// Null if there is none.
const Operator* find_operator(std::string_view name, bool is_custom);
std::string builtin_name(std::int32_t code);

// The parts of the table, in ops/.
Operators elementwise_operators();
Operators indexing_operators();
Operators gathering_operators();
Operators layer_operators();
Operators reduction_operators();
Operators sequence_operators();
Operators control_flow_operators();
Operators detection_operators();
Operators mediapipe_operators();

}  // namespace gltensor::tflite
