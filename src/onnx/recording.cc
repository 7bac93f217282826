#include "onnx/recording.h"

#include <algorithm>

#include "graph/fold.h"
#include "onnx/arguments.h"
#include "runtime/access.h"

namespace gltensor::onnx {

void check_inputs(const Program& program, const std::vector<Tensor>& inputs) {
  if (inputs.size() != program.inputs.size()) {
    std::vector<std::string> names;
    for (const TensorInfo& info : program.inputs) names.push_back(in_quotes(info.name));
    fail(ErrorCode::invalid_argument, "the model's inputs are [{}], but {} were given", join(names), inputs.size());
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TensorInfo& info = program.inputs[i];
    const Shape& shape = inputs[i].shape();
    const auto allows = [](const Dimension& dimension, std::int64_t size) {
      return dimension.size.value_or(size) == size;
    };
    const bool fits = !info.dimensions ||
                      std::equal(info.dimensions->begin(), info.dimensions->end(), shape.begin(), shape.end(), allows);
    if (fits && inputs[i].type() == info.type) continue;
    fail(fits ? ErrorCode::type_mismatch : ErrorCode::shape_mismatch,
         "input {} has the wrong {}: the model takes {}, but was given {} {}", in_quotes(info.name),
         fits ? "type" : "shape", info, inputs[i].type(), shape);
  }
}

Recording::Recording(const Program& program, const std::vector<Tensor>& inputs)
    : program_(program),
      values_(inputs),
      folding_(program.limits.folding + Limits::kFoldsPerWeight * program.weight_count,
               "values that constant folding may compute") {
  check_inputs(program, inputs);
  for (std::size_t id = inputs.size(); id < program.values.size(); ++id) values_.push_back(program.values[id].weight);
}

const Step& Recording::advance() {
  const Step& step = program_.steps[next_];
  blame(step.label, [&] { record(step); });
  for (const ValueId id : step.inputs) {
    if (id != kOmitted && program_.values[id].last_step == next_) values_[id] = {};
  }
  ++next_;
  return step;
}

void Recording::record(const Step& step) {
  std::vector<Tensor> inputs;
  inputs.reserve(step.inputs.size());
  for (const ValueId id : step.inputs) inputs.push_back(id == kOmitted ? Tensor() : values_[id]);
  const Arguments arguments(step, std::move(inputs), folding_);
  const std::vector<Tensor> results = step.op->import(arguments).tensors;
  if (results.size() < arguments.outputs()) {
    fail(ErrorCode::bad_file, "it has {} outputs, but the operator gives {}", arguments.outputs(), results.size());
  }
  for (std::size_t i = 0; i < arguments.outputs(); ++i) {
    const ValueId id = step.outputs[i];
    if (id == kOmitted) continue;
    values_[id] = results[i];
    const graph::NodePtr& node = runtime::Access::node(results[i]);
    if (!node->is_constant()) continue;
    count_folding(node);
    // Its values then stay with it. Otherwise each reader would compute them again, past what was counted.
    if (program_.values[id].readers > 1) graph::fold(node);
  }
}

void Recording::count_folding(const graph::NodePtr& constant) {
  for (std::vector<graph::NodePtr> pending{constant}; !pending.empty();) {
    const graph::NodePtr node = std::move(pending.back());
    pending.pop_back();
    if (node->as<graph::Data>() || !counted_.insert(node).second) continue;
    const auto* reduce = node->as<graph::Reduce>();
    folding_.spend(node->shape.elements() * (reduce ? product_of(reduce->loops) : 1));
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
}

std::vector<Tensor> Recording::finish() {
  while (!done()) advance();
  std::vector<Tensor> outputs;
  for (const TensorInfo& info : program_.outputs) {
    const Tensor& output = outputs.emplace_back(values_[program_.output_values[outputs.size()]]);
    if (output.type() == info.type) continue;
    fail(ErrorCode::bad_file, "output {} is declared as {}, but is {}", in_quotes(info.name), info.type, output.type());
  }
  return outputs;
}

}  // namespace gltensor::onnx
