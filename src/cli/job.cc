#include "cli/job.h"

#include "onnx/loading.h"
#include "onnx/recording.h"
#include "runtime/access.h"

namespace gltensor::cli {

LoadedJob::LoadedJob(GLContext& context, const Job& job, Missing missing)
    : runner(onnx::load_program(job.model), {.precision = job.precision}),
      inputs(load_inputs(context, runner.program().inputs, job, missing)) {
  onnx::check_inputs(runner.program(), inputs.tensors);
}

std::vector<Tensor> run_watched(GLContext& context, onnx::Runner& runner, const std::vector<Tensor>& inputs,
                                Progress& progress) {
  progress.show("compiling shaders");
  Plan* plan = progress.is_watched() ? runner.plan_for(context, inputs) : nullptr;
  if (!plan) return runner.run(context, inputs);
  const std::vector<PassInfo> passes = plan->passes();
  std::size_t next = 0;
  const auto show_next = [&] {
    context.finish();
    if (next < passes.size()) progress.show(text("pass {} of {}: {}", next + 1, passes.size(), passes[next].name));
    ++next;
  };
  show_next();
  return runtime::Access::run(*plan, inputs, show_next);
}

}  // namespace gltensor::cli
