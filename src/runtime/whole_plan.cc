#include "runtime/whole_plan.h"

#include "runtime/transfer.h"

namespace gltensor::runtime {

using graph::NodePtr;

WholePlan::WholePlan(gl::Device& device, const compiler::Blueprint& blueprint, compiler::Tuning tuning)
    : device_(device),
      executable_(instantiate(device, blueprint)),
      tuning_(std::move(tuning)),
      staged_(blueprint.inputs.size()) {}

Executable::Run WholePlan::start(const std::vector<NodePtr>& inputs, const std::vector<graph::Box>& boxes,
                                 const std::vector<TexturePtr>& destinations) {
  const auto texture_of_input = [&](std::size_t i) {
    const bool is_whole = boxes.empty() || boxes[i] == graph::Box::all_of(inputs[i]->shape);
    return texture_for(i, inputs[i], is_whole ? nullptr : &boxes[i]);
  };
  return {executable_, std::ref(texture_of_input), destinations};
}

TexturePtr WholePlan::texture_for(std::size_t input, const NodePtr& given, const graph::Box* box) {
  const compiler::Layout& layout = *executable_.input_layout(input);
  if (const Resident* resident = resident_of(*given); resident && !box && resident->layout == layout) {
    resident->check_unchanged();
    return resident->texture;
  }
  const TexturePtr& staging = executable_.staging(input);
  const graph::ValuesPtr values = box ? nullptr : values_on_host(given);
  if (values && staged_[input].lock() == values) return staging;
  staged_[input].reset();
  write_input(staging, layout, given, box, tuning_);
  staged_[input] = values;
  return staging;
}

}  // namespace gltensor::runtime
