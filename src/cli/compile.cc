#include <iostream>

#include "cli/job.h"
#include "cli/targets.h"
#include "core/format.h"

namespace gltensor::cli {

int compile(const Job& job, const CompileOptions& options) {
  if (std::error_code ignored; equivalent(job.model, options.file, ignored))
    fail(ErrorCode::invalid_argument, "{} is the model itself; give -o another name", options.file.string());
  std::optional<GLContext> context;
  if (options.target.empty()) context = open_context(job.engine);
  const Capabilities device = context ? context->capabilities() : find_target(options.target);
  const Model model = Model::load(job.model, job.engine.model_options());
  const std::vector<Tensor> inputs = load_inputs(nullptr, model.inputs(), job, Missing::make_up).tensors;
  if (options.file.has_parent_path()) create_directories(options.file.parent_path());
  if (context) {
    model.save_plan(options.file, *context, inputs);
  } else {
    model.save_plan(options.file, device, inputs);
  }
  std::cout << text("wrote {}, for {}\n", options.file.string(), escaped(device.renderer));
  return 0;
}

}  // namespace gltensor::cli
