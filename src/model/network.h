// A model as any reader hands it over: whole, supported, and with its values numbered.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/model/model.h"
#include "model/limits.h"

namespace gltensor::model {

/// A position in `Network::values`.
using ValueId = int;
constexpr ValueId kOmitted = -1;

/// What a layer needs of one of its inputs.
enum class Use { data, host_values, shape_only };

struct Layer {
  struct Input {
    ValueId value;
    Use use;
  };
  /// Calls the public operators. An omitted input is `Tensor()`, and it may give more outputs than the layer has.
  using Lowering = std::function<std::vector<Tensor>(std::vector<Tensor> inputs, Allowance& folding)>;

  std::string label;           ///< As messages name it.
  std::string_view operation;  ///< The format's name for it, which is a string literal.
  std::vector<Input> inputs;
  std::vector<ValueId> outputs;
  Lowering lower;
  bool quantizes = false;
};

struct Value {
  Tensor weight{};
  std::size_t last_layer = 0;  ///< The last that reads it, which is past the end for an output.
  std::size_t readers = 0;     ///< How many values are computed straight from it.
  bool is_on_host = false;     ///< A shape depends on it.
};

struct Network {
  ModelInfo info;
  Limits limits;
  std::vector<TensorInfo> inputs{};  ///< They are the first values.
  std::vector<TensorInfo> outputs{};
  std::vector<ValueId> output_values{};
  std::vector<Value> values{};
  std::vector<Layer> layers{};
};

/// A reader's last step, once every input of a layer exists. It puts the layers in order, traces the uses of the
/// values, fills in the rest of `info`, and if the inputs' shapes are fixed, throws what the operators would for them.
void complete(Network& network);

}  // namespace gltensor::model
