#include <algorithm>

#include "model/recurrent.h"
#include "onnx/arguments.h"
#include "onnx/ops/activations.h"

#define GLTENSOR_RECURRENT_ATTRIBUTES                                  \
  "activation_alpha activation_beta activations=" GLTENSOR_ACTIVATIONS \
  " clip direction=forward|reverse|bidirectional hidden_size layout output_sequence "

namespace gltensor::onnx {
namespace {

/// One function for both directions, each of which may have named its own.
std::vector<Function> functions_of(const Arguments& node, const std::vector<std::string>& defaults,
                                   std::size_t directions) {
  std::vector<std::string> names = node.words("activations");
  if (names.empty()) names = defaults;
  const bool are_shared = names.size() == defaults.size() || directions == 1;
  if (names.size() < defaults.size() * (are_shared ? 1 : 2))
    fail(ErrorCode::bad_file, "it names {} activations", names.size());
  const std::vector<double> all_alphas = node.numbers("activation_alpha");
  const std::vector<double> all_betas = node.numbers("activation_beta");
  std::span<const double> alphas = all_alphas;
  std::span<const double> betas = all_betas;
  std::vector<Function> functions;
  functions.reserve(names.size());
  for (const std::string& name : names) functions.push_back(activation_named(name, alphas, betas));
  const bool are_alike = are_shared || (all_alphas.empty() && all_betas.empty() &&
                                        std::equal(names.begin(), names.begin() + std::ssize(defaults),
                                                   names.begin() + std::ssize(defaults)));
  for (std::size_t i = 0; i < defaults.size(); ++i) {
    if (!are_alike) {
      functions[i] = [forward = functions[i], backward = functions[defaults.size() + i]](const Tensor& x) {
        return concat({forward(slice(x, {0, 0, 1})), backward(slice(x, {0, 1}))});
      };
    }
    // Not what an LSTM's output is made of.
    if (!node.has("clip") || i == 2) continue;
    functions[i] = [inner = functions[i], limit = node.number("clip")](const Tensor& x) {
      return inner(clip(x, -limit, limit));
    };
  }
  return functions;
}

Tensor optional_real(const Arguments& node, const char* name) {
  return node.has(name) ? as_real(node.tensor(name)) : Tensor();
}

model::Recurrence recurrence_of(const Arguments& node, const std::vector<std::string>& defaults) {
  const auto time_first = [&](const char* name) {
    const Tensor given = optional_real(node, name);
    return given && node.flag("layout") ? transpose(given, {1, 0, 2}) : given;
  };
  const std::string_view direction = node.mode("direction");
  model::Recurrence layer{
      .x = time_first("x"),
      .weights = as_real(node.tensor("w")),
      .recurrent = as_real(node.tensor("r")),
      .lengths = node.tensor("sequence_lens"),
      .hidden = time_first("initial_h"),
      .cell = time_first("initial_c"),
      .backwards = direction == "bidirectional" ? std::vector{false, true} : std::vector{direction == "reverse"}};
  if (const Tensor both = optional_real(node, "b")) {
    layer.bias = slice(both, {1, 0, both.shape()[1] / 2});
    layer.recurrent_bias = slice(both, {1, both.shape()[1] / 2});
  }
  layer.functions = functions_of(node, defaults, layer.backwards.size());
  return layer;
}

Results results_of(const Arguments& node, const model::Recurred& done) {
  const auto laid_out = [&](const Tensor& x) {
    return cast(node.flag("layout") ? moved(x, -2, 0) : x, node.x().type());
  };
  return std::vector{laid_out(done.outputs), laid_out(done.hidden), laid_out(done.cell)};
}

Results import_rnn(const Arguments& node) {
  return results_of(node, run_plain(recurrence_of(node, {"Tanh"}), node.scope().folding()));
}

Results import_gru(const Arguments& node) {
  return results_of(node, run_gru(recurrence_of(node, {"Sigmoid", "Tanh"}), node.flag("linear_before_reset"),
                                  node.scope().folding()));
}

Results import_lstm(const Arguments& node) {
  model::Recurrence layer = recurrence_of(node, {"Sigmoid", "Tanh", "Tanh"});
  if (node.has("w_scale")) {
    // These are the other way round. The inputs stay floats, where ONNX Runtime quantises them too.
    const auto real = [&](const std::string& name) {
      const auto along = [&](const char* part) {
        return reshape(node.tensor(name + part), {std::ssize(layer.backwards), 1, -1});
      };
      return transpose(dequantize(node.tensor(name), along("_scale"), along("_zero_point")), {0, 2, 1});
    };
    layer.weights = real("w");
    layer.recurrent = real("r");
  }
  return results_of(node,
                    run_lstm(layer, {optional_real(node, "p"), node.flag("input_forget")}, node.scope().folding()));
}

}  // namespace

Operators recurrent_operators() {
  return {
      {"GRU", 1, "x w r b? sequence_lens? initial_h?", GLTENSOR_RECURRENT_ATTRIBUTES "linear_before_reset", import_gru},
      {"LSTM", 1, "x w r b? sequence_lens? initial_h? initial_c? p?", GLTENSOR_RECURRENT_ATTRIBUTES "input_forget",
       import_lstm},
      {"RNN", 1, "x w r b? sequence_lens? initial_h?", GLTENSOR_RECURRENT_ATTRIBUTES, import_rnn},
      {"DynamicQuantizeLSTM", 1,
       "x w r b? sequence_lens? initial_h? initial_c? p? w_scale w_zero_point r_scale r_zero_point",
       GLTENSOR_RECURRENT_ATTRIBUTES "input_forget", import_lstm, kMicrosoft},
  };
}

}  // namespace gltensor::onnx
