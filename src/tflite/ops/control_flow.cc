#include "model/loop.h"
#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

Items call(const Arguments& node, std::size_t which, Items inputs) {
  const model::Network& body = node.network(which);
  if (inputs.size() != body.inputs.size())
    fail(ErrorCode::bad_file, "its subgraph has {} inputs, but must have {}", body.inputs.size(), inputs.size());
  for (const Item& input : inputs) {
    if (!input) fail(ErrorCode::bad_file, "it omits an input of its subgraph");
  }
  return node.scope().call(body, std::move(inputs));
}

Results import_if(Arguments& node) {
  const std::span<Item> given = node.items();
  const auto subgraph = [&](std::size_t which) {
    return [&, which] { return call(node, which, {given.begin() + 1, given.end()}); };
  };
  return node.scope().branch(model::settled(given[0]), subgraph(0), subgraph(1));
}

Results import_while(Arguments& node) {
  const auto goes_on = [&](std::int64_t /*round*/, Items& state) {
    if (state.size() != node.network(1).inputs.size())
      fail(ErrorCode::bad_file, "its body does not take what it gives");
    pass_as_data(node.scope(), node.network(1), state);
    const Items condition = call(node, 0, state);
    if (condition.size() != 1) fail(ErrorCode::bad_file, "its condition has {} outputs", condition.size());
    return model::settled(condition[0]);
  };
  const auto step = [&](const Tensor& /*round*/, Items state) { return call(node, 1, std::move(state)); };
  return model::LoopGuard(node.scope()).repeat({{}, goes_on, step}, {node.items().begin(), node.items().end()});
}

}  // namespace

Operators control_flow_operators() {
  const auto import_composite = [](Arguments& node) {
    return call(node, 0, {node.items().begin(), node.items().end()});
  };
  return {
      Operator("IF", "!condition @values*?", "then:s else:s", import_if).controlling(),
      Operator("STABLEHLO_COMPOSITE", "@values*?", "_ decomposition:s", import_composite).controlling(),
      Operator("WHILE", "@values*", "condition:s body:s", import_while).controlling(),
  };
}

}  // namespace gltensor::tflite
