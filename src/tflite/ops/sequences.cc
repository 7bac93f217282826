// Recurrent layers and Fourier transforms.
#include "model/fourier.h"
#include "model/recurrent.h"
#include "tflite/arguments.h"

#define GLTENSOR_INNER_ACTIVATION "inner_" GLTENSOR_FUSED_ACTIVATION

namespace gltensor::tflite {
namespace {

Tensor as_direction(const Tensor& x) { return x ? unsqueeze(x, 0) : x; }

/// Its first function is the node's own.
model::Recurrence recurrence_of(const Arguments& node) {
  const auto function = [name = node.mode("inner_activation")](const Tensor& x) { return activated(x, name); };
  return {.x = node.flag("time_major") ? node.tensor("x") : moved(node.tensor("x"), 0, 1),
          .hidden = as_direction(node.tensor("hidden_state")),
          .cell = as_direction(node.tensor("cell_state")),
          .backwards = {false},
          .functions = {function}};
}

Tensor outputs_of(const Arguments& node, const model::Recurred& done) {
  return moved(squeeze(done.outputs, 1), 0, node.flag("time_major") ? 0 : 1);
}

Tensor import_rnn(Arguments& node) {
  model::Recurrence layer = recurrence_of(node);
  layer.weights = as_direction(node.tensor("weights"));
  layer.recurrent = as_direction(node.tensor("recurrent_weights"));
  layer.bias = as_direction(node.tensor("bias"));
  return outputs_of(node, run_plain(layer, node.scope().folding()));
}

Tensor import_lstm(Arguments& node) {
  const bool is_coupled = !node.has("i_weights");
  const auto gates = [&](const std::string& kind) {
    // One less a sigmoid is the sigmoid of the opposite.
    std::vector<Tensor> parts{is_coupled ? -node.tensor("f_" + kind) : node.tensor("i_" + kind),
                              node.tensor("o_" + kind), node.tensor("f_" + kind)};
    if (node.has("c_" + kind)) parts.push_back(node.tensor("c_" + kind));
    return as_direction(concat(parts));
  };
  model::Recurrence layer = recurrence_of(node);
  layer.weights = gates("weights");
  layer.recurrent = gates("recurrent_weights");
  layer.bias = gates("bias");
  layer.functions = {sigmoid, layer.functions[0], layer.functions[0]};
  return outputs_of(
      node, run_lstm(layer, {node.has("f_peephole") ? gates("peephole") : Tensor(), false, node.number("cell_clip")},
                     node.scope().folding()));
}

Item import_rfft(Arguments& node) {
  const Sizes lengths = node.integers("lengths", 2);
  Allowance& folding = node.scope().folding();
  model::Complex result = fourier(model::Complex{node.tensor("x")}, lengths[1], lengths[1] / 2 + 1, false, folding);
  // A transform of one axis comes as one of a single row.
  if (lengths[0] != 1 || result.real.shape()[-2] != 1) {
    const auto turned = [](const Tensor& part) { return moved(part, -1, -2); };
    result = fourier(result.with(turned), lengths[0], lengths[0], false, folding).with(turned);
  }
  return Item::sequence_of({result.real, result.imaginary});
}

Tensor part_of_complex(const Arguments& node, int which) {
  const std::optional<std::vector<Tensor>>& parts = node.items()[0].sequence;
  if (!parts) fail(ErrorCode::bad_file, "its input is not complex");
  return (*parts)[which];
}

Tensor import_complex_abs(Arguments& node) {
  const Tensor real = part_of_complex(node, 0);
  const Tensor imaginary = part_of_complex(node, 1);
  return sqrt(real * real + imaginary * imaginary);
}

}  // namespace

Operators sequence_operators() {
  return {
      {"COMPLEX_ABS", "@x", "", import_complex_abs},
      {"IMAG", "@x", "", [](Arguments& node) { return part_of_complex(node, 1); }},
      {"REAL", "@x", "", [](Arguments& node) { return part_of_complex(node, 0); }},
      {"RFFT2D", "x #lengths", "", import_rfft},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM",
       "x i_weights? f_weights c_weights o_weights i_recurrent_weights? f_recurrent_weights c_recurrent_weights "
       "o_recurrent_weights "
       "i_peephole? f_peephole? o_peephole? i_bias? f_bias c_bias o_bias -projection? -projection? hidden_state? "
       "cell_state? -layer_norm*?",
       GLTENSOR_INNER_ACTIVATION " cell_clip:f _ time_major:b", import_lstm},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", "x weights recurrent_weights bias hidden_state?",
       "time_major:b " GLTENSOR_INNER_ACTIVATION, import_rnn},
  };
}

}  // namespace gltensor::tflite
