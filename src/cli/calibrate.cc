#include <algorithm>

#include "cli/job.h"
#include "cli/report.h"
#include "core/format.h"

namespace gltensor::cli {
namespace {

/// The job's files, a sample at a time.
std::vector<std::vector<Tensor>> load_samples(GLContext& context, const Model& model, const Job& job) {
  const std::ptrdiff_t each = std::max<std::ptrdiff_t>(std::ssize(model.inputs()), 1);
  std::vector<std::vector<Tensor>> samples;
  Job one = job;
  for (auto next = job.inputs.begin(); samples.empty() || next != job.inputs.end(); next += std::ssize(one.inputs)) {
    one.inputs.assign(next, next + std::min(each, job.inputs.end() - next));
    samples.push_back(blame(text("sample {}", samples.size() + 1),
                            [&] { return on_host(load_inputs(&context, model.inputs(), one).tensors); }));
  }
  return samples;
}

}  // namespace

int calibrate(const Job& job, const CalibrateOptions& options, bool as_json) {
  GLContext context = open_context(job.engine);
  const Model model = Model::load(job.model, {.arithmetic = job.engine.arithmetic, .member = job.engine.member});
  const std::vector<std::vector<Tensor>> samples = load_samples(context, model, job);
  Calibration found;
  {
    Progress progress;
    progress.show(text("calibrating, with a budget of {} s", options.seconds));
    found = model.calibrate(context, samples, {options.tolerance, std::chrono::duration<double>(options.seconds)});
  }
  if (found.error > options.tolerance) {
    fail(ErrorCode::invalid_argument,
         "the error is {:.2e} even with every layer in float32; choose a larger --tolerance", found.error);
  }
  const std::filesystem::path file =
      options.file.empty() ? job.model.filename().replace_extension(".precision") : options.file;
  found.save(file);
  const auto figure = [&](double error) { return as_json ? Report(error) : Report(text("{:.2e}", error)); };
  print_report({{"file", file.string()},
                {"samples", samples.size()},
                {"fp16_error", figure(found.fp16_error)},
                {"error", figure(found.error)},
                {"ran_out_of_time", found.ran_out_of_time},
                {"fp32_layers", found.fp32_layers}},
               as_json);
  return 0;
}

}  // namespace gltensor::cli
