// Half storage against float32, one layer at a time.
#include <algorithm>

#include "cli/job.h"
#include "cli/values.h"
#include "core/difference.h"
#include "core/format.h"

namespace gltensor::cli {
namespace {

/// What is amiss with half storage's values, or nothing.
std::string fault_of(const Difference& difference, double tolerance) {
  constexpr double kLargestHalf = 65504;
  if (!difference.not_finite_alike && difference.relative_l2 <= tolerance) return "";
  return difference.not_finite_alike || difference.largest_expected > kLargestHalf ? "overflows" : "drifts";
}

std::string row_of(const Difference& difference, double tolerance, const std::string& name) {
  return text("{:9.2e}  {:9.3g}  {:9}  {}\n", difference.relative_l2, difference.largest_expected,
              fault_of(difference, tolerance), name);
}

/// Prints a row for each layer, and returns a sentence on the first that is at fault, or nothing.
std::string compare_layers(GLContext& context, const LoadedJob& loaded, double tolerance, Progress& progress) {
  LayerRun full = loaded.model.run_by_layer(context, loaded.inputs.tensors, Precision::fp32);
  LayerRun halved = loaded.model.run_by_layer(context, loaded.inputs.tensors, Precision::fp16);
  int layers = 0;
  for (const auto& operation : loaded.model.info().operators) layers += operation.second;
  std::string first;
  for (int number = 1;; ++number) {
    const std::optional<LayerResult> expected = full.next();
    const std::optional<LayerResult> found = halved.next();
    if (!expected || !found) return first;
    progress.show(text("layer {} of {}: {}", number, layers, found->layer));
    const auto same_shape = [](const Tensor& a, const Tensor& b) { return a.shape() == b.shape(); };
    if (!std::equal(found->outputs.begin(), found->outputs.end(), expected->outputs.begin(), expected->outputs.end(),
                    same_shape)) {
      return first.empty() ? found->layer + " changes its shape" : first;
    }
    for (std::size_t i = 0; i < found->outputs.size(); ++i) {
      const Difference difference(values_of(found->outputs[i]), values_of(expected->outputs[i]));
      progress.print(row_of(difference, tolerance, found->layer));
      const std::string fault = fault_of(difference, tolerance);
      if (first.empty() && !fault.empty()) first = text("{} {}", found->layer, fault);
    }
  }
}

/// The same for the outputs of `run`.
std::string compare_outputs(GLContext& context, const Job& job, const LoadedJob& loaded, double tolerance,
                            Progress& progress) {
  const auto run_with = [&](const ModelOptions& options) {
    return Model::load(job.model, options).run(context, loaded.inputs.tensors);
  };
  const std::vector<Tensor> expected = run_with({});
  const std::vector<Tensor> found =
      run_with({.precision = Precision::fp16, .precision_file = job.engine.precision_file});
  std::string first;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::string name = in_quotes(loaded.model.outputs()[i].name);
    std::string fault = "changes its shape";
    if (found[i].shape() == expected[i].shape()) {
      const Difference difference(values_of(found[i]), values_of(expected[i]));
      progress.print(row_of(difference, tolerance, name));
      fault = fault_of(difference, tolerance);
    }
    if (first.empty() && !fault.empty()) first = text("{} {}", name, fault);
  }
  return first;
}

}  // namespace

int compare(const Job& job, double tolerance) {
  GLContext context = open_context(job.engine);
  Progress progress;
  const LoadedJob loaded(context, job);
  progress.print(text("{:>9}  {:>9}  {:9}  layer, each stored\n", "L2 error", "largest", ""));
  const std::string layer = compare_layers(context, loaded, tolerance, progress);
  progress.print(text("\n{:>9}  {:>9}  {:9}  output, with layers fused as in a run\n", "L2 error", "largest", ""));
  progress.show("running the whole model");
  const std::string output = compare_outputs(context, job, loaded, tolerance, progress);

  progress.print(output.empty()
                     ? text("\nIn fp16, the outputs of a run are within {}.\n", tolerance)
                     : text("\nIn fp16, a run is wrong: output {}. `gltensor calibrate` can mend that.\n", output));
  if (!layer.empty()) progress.print(text("In fp16, the first layer at fault: {}.\n", layer));
  if (layer.empty() && output.empty())
    progress.print(text("In fp16, every layer stays finite and within {}.\n", tolerance));
  return 0;
}

}  // namespace gltensor::cli
