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
  if (difference.not_finite_alike) return "overflows";
  return difference.relative_l2 > tolerance ? "drifts" : "";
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

}  // namespace

int compare(const Job& job, double tolerance) {
  GLContext context = open_context(job.engine);
  Progress progress;
  const LoadedJob loaded(context, job);
  progress.print(text("{:>9}  {:>9}  {:9}  layer, each stored\n", "L2 error", "largest", ""));
  const std::string first = compare_layers(context, loaded, tolerance, progress);

  progress.show("running the whole model");
  const auto run_in = [&](Precision precision) {
    return Model::load(job.model, {.precision = precision}).run(context, loaded.inputs.tensors);
  };
  const std::vector<Tensor> expected = run_in(Precision::fp32);
  const std::vector<Tensor> found = run_in(Precision::fp16);
  progress.print(text("\n{:>9}  {:>9}  {:9}  output, with layers fused as in a run\n", "L2 error", "largest", ""));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::string name = in_quotes(loaded.model.outputs()[i].name);
    progress.print(found[i].shape() == expected[i].shape()
                       ? row_of({values_of(found[i]), values_of(expected[i])}, tolerance, name)
                       : text("{} changes its shape\n", name));
  }
  progress.print(first.empty() ? text("\nIn fp16, every layer stays finite and within {}.\n", tolerance)
                               : text("\nIn fp16, the first layer at fault: {}.\n", first));
  return 0;
}

}  // namespace gltensor::cli
