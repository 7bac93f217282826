// A model as any reader hands it over: whole, supported, and with its values numbered.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/model/model.h"
#include "model/scope.h"

namespace gltensor::model {

/// A position in `Network::values`.
using ValueId = int;
constexpr ValueId kOmitted = -1;

/// What a layer needs of one of its inputs.
enum class Use {
  data,
  host_values,
  shape_only,
  choice,  ///< Of a branch, or of how often to loop.
};

/// What a layer may do with a list of sizes.
enum class Sizing {
  none,
  reads,    ///< It gives those of its input.
  moves,    ///< It gives some of the values of its first input, as they are.
  joins,    ///< Or of any input.
  applies,  ///< It gives its first input the shape that its second lists.
};

struct Layer {
  struct Input {
    ValueId value;
    Use use;
  };
  /// Calls the public operators, and may give more outputs than the layer has. An omitted input is empty. It takes the
  /// rows off any input whose padding it sees to itself.
  using Lowering = std::function<Items(Items& inputs, Scope& scope)>;

  std::string label;           ///< As messages name it.
  std::string_view operation;  ///< The format's name for it, which is a string literal.
  std::vector<Input> inputs;
  std::vector<ValueId> outputs;
  Lowering lower;
  bool quantizes = false;
  Sizing sizing = Sizing::none;
  /// It calls networks or asks for values, so a run takes it between two plans if it cannot be recorded.
  bool controls = false;
  std::vector<std::shared_ptr<const Network>> bodies{};  ///< Those of the file's that it calls.
};

struct Value {
  Tensor weight{};
  std::size_t last_layer = 0;  ///< The last that reads it, which is past the end for an output.
  std::size_t readers = 0;     ///< How many values are computed straight from it.
  bool is_on_host = false;     ///< A shape depends on it.
  bool chooses = false;        ///< Control flow does.
};

/// A network as one graph.
struct Recorded {
  std::vector<Tensor> placeholders;
  std::vector<Tensor> outputs;  ///< With their padding, and then the counts of those that have any.
};

struct Network {
  ModelInfo info;
  Limits limits;
  std::vector<TensorInfo> inputs{};  ///< They are the first values.
  std::vector<TensorInfo> outputs{};
  std::vector<ValueId> output_values{};
  std::vector<Value> values{};
  std::vector<Layer> layers{};
  std::optional<Recorded> recorded{};  ///< For no device, if the inputs' shapes are fixed. Its first plan takes it.
};

/// A reader's last step, once every input of a layer exists. It puts the layers in order, traces the uses of the
/// values, fills in the rest of `info`, and if the inputs' shapes are fixed, throws what the operators would for them.
void complete(Network& network);
/// The same for one that a layer calls, which is checked when it is.
void complete_body(Network& network);
/// A network of one layer, for a step that a layer repeats or specialises. Keep it for as long as any plan of it.
Network network_of(std::string_view operation, int inputs, int outputs, Layer::Lowering lower);

}  // namespace gltensor::model
