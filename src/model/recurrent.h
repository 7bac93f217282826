// Recurrent layers, written out over time. The directions are a batch, so a second one costs no passes.
#pragma once

#include "model/limits.h"
#include "model/lowering.h"

namespace gltensor::model {

/// All is float32. D counts the directions, T the steps, B the batch, H the hidden units, and G the gates times those.
struct Recurrence {
  using Function = std::function<Tensor(const Tensor&)>;

  Tensor x{};                         ///< [T, B, inputs]
  Tensor weights{};                   ///< [D, G, inputs]
  Tensor recurrent{};                 ///< [D, G, H]
  Tensor bias{};                      ///< [D, G], or absent, as may be all the tensors below.
  Tensor recurrent_bias{};            ///< [D, G]
  Tensor lengths{};                   ///< [B]. The steps past one give zeros, and leave the state as it is.
  Tensor hidden{};                    ///< [D, B, H], at the start.
  Tensor cell{};                      ///< The same.
  std::vector<bool> backwards{};      ///< For each direction.
  std::vector<Function> functions{};  ///< The gates', the candidate's and the output's, of [D, B, H].
};

struct Recurred {
  Tensor outputs;  ///< [T, D, B, H]
  Tensor hidden;
  Tensor cell;
};

Recurred run_plain(const Recurrence& layer, Allowance& folding);
/// The gates are in the order update, reset, candidate.
Recurred run_gru(const Recurrence& layer, bool resets_after_product, Allowance& folding);

struct LstmExtras {
  Tensor peepholes{};          ///< [D, 3 H]
  bool couples_gates = false;  ///< The forget gate is one less the input gate.
  float cell_limit = 0;        ///< None if it is 0.
};
/// The gates are in the order input, output, forget, candidate.
Recurred run_lstm(const Recurrence& layer, const LstmExtras& extras, Allowance& folding);

}  // namespace gltensor::model
