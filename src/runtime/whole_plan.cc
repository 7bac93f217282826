#include "runtime/whole_plan.h"

#include "graph/fold.h"
#include "graph/precision.h"
#include "graph/record.h"
#include "graph/wide_integers.h"
#include "runtime/evaluate.h"

namespace gltensor::runtime {

using graph::NodePtr;

WholePlan::WholePlan(gl::Device& device, const compiler::Blueprint& blueprint, compiler::Tuning tuning)
    : device_(device),
      executable_(instantiate(device, blueprint)),
      tuning_(std::move(tuning)),
      staged_(blueprint.inputs.size()) {}

Executable::Run WholePlan::start(const std::vector<NodePtr>& inputs, const std::vector<TexturePtr>& destinations) {
  const auto texture_of_input = [this, &inputs](std::size_t i) {
    return texture_for(i, inputs[i]->type == DataType::int64 ? words_of(inputs[i]) : inputs[i]);
  };
  return {executable_, texture_of_input, destinations};
}

TexturePtr WholePlan::texture_for(std::size_t input, const NodePtr& given) {
  const compiler::Layout& layout = *executable_.input_layout(input);
  if (const Resident* resident = resident_of(*given); resident && resident->layout == layout) {
    resident->check_unchanged();
    return resident->texture;
  }
  const TexturePtr& staging = executable_.staging(input);
  const NodePtr origin = without_reshape(given);
  const graph::ValuesPtr values = has_host_values(*origin) ? graph::fold(origin) : nullptr;
  if (values && staged_[input].lock() == values) return staging;
  staged_[input].reset();
  if (values) {
    upload(*values, layout, *staging);
  } else {
    const bool is_exact = staging->storage().value_type == DataType::float32;
    evaluate(device_, {is_exact ? kept_in_fp32(given) : given}, {layout}, tuning_, {staging});
  }
  staged_[input] = values;
  return staging;
}

}  // namespace gltensor::runtime
