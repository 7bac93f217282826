#include "c/tensors.h"
#include "gltensor/model/model.h"

namespace gltensor::c {
namespace {

struct ModelObject {
  using Handle = glt_model;
  static constexpr HandleKind kKind{"model"};

  explicit ModelObject(Model loaded) : model(std::move(loaded)) {}

  Model model;
  std::atomic<bool> is_running = false;
};

ModelOptions model_options(const glt_model_options* options) {
  const glt_model_options given = take_struct(options, "options");
  const std::int32_t level = choice(given.precision, GLT_PRECISION_FP16_ARITHMETIC, "precision");
  return {.precision = level >= GLT_PRECISION_FP16 ? Precision::fp16 : Precision::fp32,
          .precision_file = or_empty(given.precision_file),
          .arithmetic = level == GLT_PRECISION_FP16_ARITHMETIC ? Precision::fp16 : Precision::fp32,
          .max_bytes = static_cast<std::size_t>(std::min<std::uint64_t>(given.max_bytes, SIZE_MAX)),
          .member = or_empty(given.member)};
}

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_model_load(const char* file, const glt_model_options* options, glt_model** model) {
  return guarded([&] {
    glt_model*& made = cleared(model, "model");
    made = publish(std::make_shared<ModelObject>(Model::load(not_null(file, "file"), model_options(options))));
  });
}

glt_status glt_model_load_memory(const void* data, size_t bytes, const glt_model_options* options, glt_model** model) {
  return guarded([&] {
    glt_model*& made = cleared(model, "model");
    made = publish(
        std::make_shared<ModelObject>(Model::from_memory(bytes_of(data, bytes, "data"), model_options(options))));
  });
}

glt_status glt_model_destroy(glt_model* model) { return destroy<ModelObject>(model); }

glt_status glt_model_get_counts(glt_model* model, size_t* inputs, size_t* outputs) {
  return guarded([&] {
    const auto object = find<ModelObject>(model);
    count_ports(object->model.inputs(), object->model.outputs(), inputs, outputs);
  });
}

glt_status glt_model_get_input(glt_model* model, size_t index, glt_tensor_info* info) {
  return guarded([&] { describe_port(find<ModelObject>(model)->model.inputs(), index, info); });
}

glt_status glt_model_get_output(glt_model* model, size_t index, glt_tensor_info* info) {
  return guarded([&] { describe_port(find<ModelObject>(model)->model.outputs(), index, info); });
}

glt_status glt_model_run(glt_model* model, glt_context* context, glt_tensor* const* inputs, size_t input_count,
                         glt_tensor** outputs, size_t output_count) {
  return guarded([&] {
    const RunArguments arguments(inputs, input_count, outputs, output_count);
    const auto object = find<ModelObject>(model);
    const auto owner = find<ContextObject>(context);
    const Turn turn(object->is_running, "model");
    const GLContext::Scope scope(owner->gl);
    arguments.give_to(object->model.outputs().size(),
                      [&](const std::vector<Tensor>& given) { return object->model.run(owner->gl, given); });
  });
}
