#include "model/recurrent.h"

#include <algorithm>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::model {
namespace {

struct State {
  Tensor hidden;
  Tensor cell;
};

/// From the input's part of the gates, [D, B, G], and the state before.
using Step = std::function<State(const Tensor& gates, const State& before)>;

/// [T, B, ...] with each sequence the other way round, within its length.
Tensor reversed(const Tensor& x, const Tensor& lengths) {
  return lengths ? reversed_within(x, 0, lengths, 1) : flip(x, 0);
}

void check(const Recurrence& layer, std::int64_t gates) {
  const std::int64_t directions = std::ssize(layer.backwards);
  const std::int64_t units = layer.recurrent.shape()[-1];
  const auto require = [](const char* name, const Tensor& given, const Shape& shape) {
    if (given && given.shape() != shape)
      fail(ErrorCode::shape_mismatch, "its {} is {}, but must be {}", name, given.shape(), shape);
  };
  require("input", layer.x, {layer.x.shape()[0], layer.x.shape()[1], layer.x.shape()[2]});
  require("matrix of weights", layer.weights, {directions, gates * units, layer.x.shape()[2]});
  require("recurrent matrix", layer.recurrent, {directions, gates * units, units});
  for (const Tensor& bias : {layer.bias, layer.recurrent_bias}) require("bias", bias, {directions, gates * units});
  require("list of lengths", layer.lengths, {layer.x.shape()[1]});
  for (const Tensor& state : {layer.hidden, layer.cell})
    require("state", state, {directions, layer.x.shape()[1], units});
}

/// `bias` is all that can be added to the gates ahead of the steps.
Recurred run(const Recurrence& layer, const Tensor& bias, const Step& step, Allowance& folding) {
  constexpr std::int64_t kMostSteps = 4096;
  const std::int64_t steps = layer.x.shape()[0];
  const std::int64_t batch = layer.x.shape()[1];
  if (steps > kMostSteps) fail(ErrorCode::limit_exceeded, "it has {} steps; the limit is {}", steps, kMostSteps);
  // A step takes about as long to record as so many values to fold.
  folding.spend(steps * 2048);
  const Shape shape{std::ssize(layer.backwards), batch, layer.recurrent.shape()[2]};
  const auto in_own_order = [&](const Tensor& x, int direction) {
    return layer.backwards[direction] ? reversed(x, layer.lengths) : x;
  };

  std::vector<Tensor> inputs;
  for (int direction = 0; direction < shape[0]; ++direction) {
    Tensor product =
        matmul(reshape(layer.x, {steps * batch, layer.x.shape()[2]}), transpose(element(layer.weights, 0, direction)));
    if (bias) product = product + element(bias, 0, direction);
    inputs.push_back(in_own_order(reshape(product, {steps, batch, product.shape()[1]}), direction));
  }
  const Tensor gates = stacked(inputs, 1);
  State state{layer.hidden ? layer.hidden : full(shape, 0), layer.cell ? layer.cell : full(shape, 0)};
  std::vector<Tensor> outputs;
  for (std::int64_t time = 0; time < steps; ++time) {
    State next = step(element(gates, 0, time), state);
    Tensor output = next.hidden;
    if (layer.lengths) {
      const Tensor goes_on = reshape(layer.lengths, {1, batch, 1}) > time;
      output = where(goes_on, output, 0);
      next = {where(goes_on, next.hidden, state.hidden), where(goes_on, next.cell, state.cell)};
    }
    // A rounding of the state would come round again and again.
    state = {keep_fp32(next.hidden), keep_fp32(next.cell)};
    outputs.push_back(layer.lengths ? output : state.hidden);
  }
  const Tensor all = steps == 0 ? full({0, shape[0], batch, shape[2]}, 0) : stacked(outputs, 0);
  std::vector<Tensor> directions;
  directions.reserve(shape[0]);
  for (int direction = 0; direction < shape[0]; ++direction)
    directions.push_back(in_own_order(element(all, 1, direction), direction));
  return {stacked(directions, 1), state.hidden, state.cell};
}

Tensor added(const Tensor& a, const Tensor& b) { return a && b ? a + b : a ? a : b; }
Tensor part(const Tensor& gates, std::int64_t units, int first, int count = 1) {
  return slice(gates, {-1, first * units, (first + count) * units});
}

}  // namespace

Recurred run_plain(const Recurrence& layer, Allowance& folding) {
  check(layer, 1);
  const Tensor matrix = transpose(layer.recurrent, {0, 2, 1});
  const auto step = [&](const Tensor& gates, const State& before) {
    return State{layer.functions[0](gates + matmul(before.hidden, matrix)), before.cell};
  };
  return run(layer, added(layer.bias, layer.recurrent_bias), step, folding);
}

Recurred run_gru(const Recurrence& layer, bool resets_after_product, Allowance& folding) {
  check(layer, 3);
  const std::int64_t units = layer.recurrent.shape()[2];
  const Tensor matrix = transpose(layer.recurrent, {0, 2, 1});
  const Tensor first = resets_after_product ? matrix : part(matrix, units, 0, 2);
  const Tensor second = part(matrix, units, 2);
  const Tensor own_bias = resets_after_product && layer.recurrent_bias ? unsqueeze(layer.recurrent_bias, 1) : Tensor();
  const auto step = [&](const Tensor& gates, const State& before) {
    const Tensor own = added(matmul(before.hidden, first), own_bias);
    const Tensor update = layer.functions[0](part(gates, units, 0) + part(own, units, 0));
    const Tensor reset = layer.functions[0](part(gates, units, 1) + part(own, units, 1));
    const Tensor candidate =
        layer.functions[1](part(gates, units, 2) + (resets_after_product ? reset * part(own, units, 2)
                                                                         : matmul(reset * before.hidden, second)));
    return State{(1 - update) * candidate + update * before.hidden, before.cell};
  };
  return run(layer, resets_after_product ? layer.bias : added(layer.bias, layer.recurrent_bias), step, folding);
}

Recurred run_lstm(const Recurrence& layer, const LstmExtras& extras, Allowance& folding) {
  check(layer, 4);
  const std::int64_t units = layer.recurrent.shape()[2];
  const Tensor matrix = transpose(layer.recurrent, {0, 2, 1});
  const Tensor peepholes = extras.peepholes ? reshape(extras.peepholes, {matrix.shape()[0], 1, 3 * units}) : Tensor();
  const auto step = [&](const Tensor& inputs, const State& before) {
    const Tensor gates = inputs + matmul(before.hidden, matrix);
    const auto gate = [&](int which, const Tensor& cell) {
      return layer.functions[0](
          added(part(gates, units, which), peepholes ? part(peepholes, units, which) * cell : Tensor()));
    };
    const Tensor input = gate(0, before.cell);
    Tensor cell = (extras.couples_gates ? 1 - input : gate(2, before.cell)) * before.cell +
                  input * layer.functions[1](part(gates, units, 3));
    if (extras.cell_limit > 0) cell = clip(cell, -extras.cell_limit, extras.cell_limit);
    return State{gate(1, cell) * layer.functions[2](cell), cell};
  };
  return run(layer, added(layer.bias, layer.recurrent_bias), step, folding);
}

}  // namespace gltensor::model
