#include "cli/job.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "cli/labels.h"
#include "cli/values.h"
#include "core/files.h"
#include "core/format.h"

namespace gltensor::cli {

GLContext open_context(const Engine& engine) {
  // A program binary does not hold the machine code of Mesa's software renderer; only the driver's own cache does.
  const std::filesystem::path drivers = engine.cache / "driver";
  if (std::error_code error; !engine.cache.empty() && (create_directories(drivers, error), !error)) {
    setenv("MESA_SHADER_CACHE_DIR", drivers.c_str(), 0);  // NOLINT(concurrency-mt-unsafe): there is one thread yet
    const std::string kibibytes = std::to_string(std::max<std::uint64_t>(engine.cache_limit >> 10, 1)) + 'K';
    setenv("MESA_SHADER_CACHE_MAX_SIZE", kibibytes.c_str(), 0);  // NOLINT(concurrency-mt-unsafe)
  }
  const auto warn = [](LogLevel level, std::string_view message) {
    // Errors are thrown too, and reported then.
    if (level == LogLevel::warning) std::cerr << "gltensor: warning: " << message << '\n';
  };
  return GLContext(
      {.log = warn, .cache_folder = engine.cache, .parallel_compile = true, .cache_limit = engine.cache_limit});
}

std::vector<Tensor> on_host(std::vector<Tensor> tensors) {
  for (Tensor& x : tensors) x = Tensor::constant(x.shape(), values_of(x).span());
  return tensors;
}

std::vector<std::string> prepare_to_show(const Job& job, const ShowOptions& show) {
  constexpr std::uint64_t kLargestLabelFile = 16 << 20;
  if (!show.range.empty() && show.range[0] == show.range[1]) fail(ErrorCode::invalid_argument, "--range is empty");
  if (show.tiles && job.photo.fit != Fit::stretch)
    fail(ErrorCode::invalid_argument, "--tiles leaves nothing for --fit to do");
  const std::vector<float>& mean = job.photo.mean;
  if (!mean.empty() && std::all_of(mean.begin(), mean.end(), [](float value) { return value > 0 && value < 1; }))
    std::cerr << "gltensor: --mean and --std are for pixels from 0 to 255; multiply values for 0 to 1 by 255\n";
  if (show.labels.empty()) return {};
  return blame(show.labels.string(), [&] { return parse_labels(read_file(show.labels, kLargestLabelFile)); });
}

LoadedJob::LoadedJob(GLContext& context, const Job& job, Missing missing)
    : model(Model::load(job.model, job.engine.model_options())),
      inputs(load_inputs(&context, model.inputs(), job, missing)) {}

}  // namespace gltensor::cli
