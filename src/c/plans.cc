#include "c/tensors.h"

namespace gltensor::c {
namespace {

struct PlanObject {
  using Handle = glt_plan;
  static constexpr HandleKind kKind{"plan"};

  Plan plan;
};

glt_plan* publish_plan(Plan plan) { return publish(std::make_shared<PlanObject>(PlanObject{std::move(plan)})); }

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_plan_load(glt_context* context, const char* file, glt_plan** plan) {
  return guarded([&] {
    glt_plan*& made = cleared(plan, "plan");
    const auto owner = find<ContextObject>(context);
    made = publish_plan(Plan::load(owner->gl, not_null(file, "file")));
  });
}

glt_status glt_plan_load_memory(glt_context* context, const void* data, size_t bytes, glt_plan** plan) {
  return guarded([&] {
    glt_plan*& made = cleared(plan, "plan");
    const auto owner = find<ContextObject>(context);
    made = publish_plan(Plan::from_memory(owner->gl, bytes_of(data, bytes, "data")));
  });
}

glt_status glt_plan_destroy(glt_plan* plan) { return destroy<PlanObject>(plan); }

glt_status glt_plan_get_counts(glt_plan* plan, size_t* inputs, size_t* outputs) {
  return guarded([&] {
    const auto object = find<PlanObject>(plan);
    count_ports(object->plan.inputs(), object->plan.outputs(), inputs, outputs);
  });
}

glt_status glt_plan_get_input(glt_plan* plan, size_t index, glt_tensor_info* info) {
  return guarded([&] { describe_port(find<PlanObject>(plan)->plan.inputs(), index, info); });
}

glt_status glt_plan_get_output(glt_plan* plan, size_t index, glt_tensor_info* info) {
  return guarded([&] { describe_port(find<PlanObject>(plan)->plan.outputs(), index, info); });
}

glt_status glt_plan_run(glt_plan* plan, glt_tensor* const* inputs, size_t input_count, glt_tensor** outputs,
                        size_t output_count) {
  return guarded([&] {
    const RunArguments arguments(inputs, input_count, outputs, output_count);
    const auto object = find<PlanObject>(plan);
    arguments.give_to(object->plan.outputs().size(),
                      [&](const std::vector<Tensor>& given) { return object->plan.run(given); });
  });
}
