#include "cli/job.h"

#include <cstdlib>
#include <iostream>

#include "cli/values.h"
#include "onnx/loading.h"
#include "onnx/recording.h"
#include "runtime/access.h"

namespace gltensor::cli {

GLContext open_context(const Engine& engine) {
  // A program binary does not hold the machine code of Mesa's software renderer; only the driver's own cache does.
  const std::filesystem::path drivers = engine.cache / "driver";
  if (std::error_code error; !engine.cache.empty() && (create_directories(drivers, error), !error)) {
    setenv("MESA_SHADER_CACHE_DIR", drivers.c_str(), 0);  // NOLINT(concurrency-mt-unsafe): there is one thread yet
  }
  const auto warn = [](LogLevel level, std::string_view message) {
    // Errors are thrown too, and reported then.
    if (level == LogLevel::warning) std::cerr << "gltensor: warning: " << message << '\n';
  };
  return GLContext({.log = warn, .cache_folder = engine.cache, .parallel_compile = true});
}

std::vector<Tensor> on_host(std::vector<Tensor> tensors) {
  for (Tensor& x : tensors) x = runtime::Access::tensor(graph::constant(x.shape(), values_of(x)));
  return tensors;
}

LoadedJob::LoadedJob(GLContext& context, const Job& job, Missing missing)
    : runner(onnx::load_program(job.model), {.precision = job.engine.precision}),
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
