#include "cli/runnable.h"

#include <fstream>

#include "core/format.h"

namespace gltensor::cli {

bool is_saved_plan(const std::filesystem::path& file) {
  std::string start(8, '\0');
  std::error_code ignored;
  return is_regular_file(file, ignored) &&
         std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)) && start.ends_with("GLTP");
}

Runnable::Runnable(GLContext& context, const Job& job) : context_(context) {
  if (!is_saved_plan(job.model)) {
    model_ = Model::load(job.model, job.engine.model_options());
    return;
  }
  if (!job.planning_flags.empty()) {
    fail(ErrorCode::invalid_argument, "{} is a saved plan, so it is too late for {}; give that to \"gltensor compile\"",
         job.model.string(), join(job.planning_flags));
  }
  saved_ = std::make_shared<Plan>(Plan::load(context, job.model));
}

std::vector<Tensor> Runnable::run_watched(const std::vector<Tensor>& inputs, Progress& progress) {
  progress.show("compiling shaders");
  const std::shared_ptr<Plan> watched = progress.is_watched() ? plan(inputs) : nullptr;
  const std::vector<PassInfo> passes = watched ? watched->passes() : std::vector<PassInfo>();
  if (passes.empty()) return run(inputs);
  PlanRun run = watched->start(inputs);
  for (std::size_t i = 0; i < passes.size(); ++i) {
    progress.show(text("pass {} of {}: {}", i + 1, passes.size(), passes[i].name));
    run.advance(i + 1 < passes.size() ? passes[i].work : INT64_MAX);
    context_.finish();
  }
  return run.outputs();
}

}  // namespace gltensor::cli
