#include "cli/job.h"

#include <cstdlib>
#include <iostream>

#include "cli/values.h"
#include "core/format.h"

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
  for (Tensor& x : tensors) x = Tensor::constant(x.shape(), values_of(x).span());
  return tensors;
}

LoadedJob::LoadedJob(GLContext& context, const Job& job, Missing missing)
    : model(Model::load(job.model, job.engine.model_options())),
      inputs(load_inputs(&context, model.inputs(), job, missing)) {}

std::vector<Tensor> run_watched(GLContext& context, Model& model, const std::vector<Tensor>& inputs,
                                Progress& progress) {
  progress.show("compiling shaders");
  const std::shared_ptr<Plan> plan = progress.is_watched() ? model.plan(context, inputs) : nullptr;
  const std::vector<PassInfo> passes = plan ? plan->passes() : std::vector<PassInfo>();
  if (passes.empty()) return model.run(context, inputs);
  PlanRun run = plan->start(inputs);
  for (std::size_t i = 0; i < passes.size(); ++i) {
    progress.show(text("pass {} of {}: {}", i + 1, passes.size(), passes[i].name));
    run.advance(i + 1 < passes.size() ? passes[i].work : INT64_MAX);
    context.finish();
  }
  return run.outputs();
}

}  // namespace gltensor::cli
