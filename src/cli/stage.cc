#include "cli/stage.h"

#include "cli/values.h"

namespace gltensor::cli {

std::vector<Tensor> Stage::run(const std::vector<Tensor>& inputs, const Work& work) {
  if (!repeats_) return eval(work(inputs), {.max_bytes = max_bytes_});
  if (!plan_ || shapes_ != shapes_of(inputs)) {
    std::vector<Tensor> placeholders;
    placeholders.reserve(inputs.size());
    for (const Tensor& x : inputs) placeholders.push_back(Tensor::input(context_, x.shape(), x.type()));
    plan_ = compile(placeholders, work(placeholders), {.max_bytes = max_bytes_});
    shapes_ = shapes_of(inputs);
  }
  return plan_->run(inputs);
}

}  // namespace gltensor::cli
