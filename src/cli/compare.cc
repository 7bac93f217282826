// Half storage against float32, one layer at a time.
#include <algorithm>

#include "cli/job.h"
#include "cli/values.h"
#include "graph/difference.h"
#include "onnx/recording.h"

namespace gltensor::cli {
namespace {

/// What is amiss with half storage's values, or nothing.
std::string fault_of(const graph::Difference& difference, double tolerance) {
  if (difference.not_finite_alike) return "overflows";
  return difference.relative_l2 > tolerance ? "drifts" : "";
}

std::string row_of(const graph::Difference& difference, double tolerance, const std::string& name) {
  return text("{:9.2e}  {:9.3g}  {:9}  {}\n", difference.relative_l2, difference.largest_expected,
              fault_of(difference, tolerance), name);
}

/// Prints a row for each layer, and returns a sentence on the first that is at fault, or nothing.
std::string compare_layers(const onnx::Program& program, const std::vector<Tensor>& inputs, double tolerance,
                           Progress& progress) {
  onnx::Recording full(program, inputs);
  onnx::Recording halved(program, inputs);
  std::string first;
  for (std::size_t number = 1; !full.done(); ++number) {
    const onnx::Step& step = full.advance();
    halved.advance();
    progress.show(text("layer {} of {}: {}", number, program.steps.size(), step.label));
    for (const onnx::ValueId id : step.outputs) {
      if (id == onnx::kOmitted || runtime::Access::node(full.value(id))->is_constant()) continue;
      const Tensor& expected = full.value(id) = full.value(id).eval();
      const Tensor& found = halved.value(id) = halved.value(id).eval({.precision = Precision::fp16});
      if (found.shape() != expected.shape()) return first.empty() ? step.label + " changes its shape" : first;
      const graph::Difference difference(*values_of(found), *values_of(expected));
      progress.print(row_of(difference, tolerance, step.label));
      const std::string fault = fault_of(difference, tolerance);
      if (first.empty() && !fault.empty()) first = text("{} {}", step.label, fault);
    }
  }
  return first;
}

}  // namespace

int compare(const Job& job, double tolerance) {
  GLContext context = open_context(job.engine);
  Progress progress;
  const LoadedJob loaded(context, job);
  const onnx::Program& program = loaded.runner.program();
  const std::vector<Tensor> inputs = onnx::for_gpu(context, program, loaded.inputs.tensors);
  progress.print(text("{:>9}  {:>9}  {:9}  layer, each stored\n", "L2 error", "largest", ""));
  const std::string first = compare_layers(program, inputs, tolerance, progress);

  progress.show("running the whole model");
  const std::vector<Tensor> outputs = onnx::Recording(program, inputs).finish();
  const std::vector<Tensor> expected = eval(outputs);
  const std::vector<Tensor> found = eval(outputs, {.precision = Precision::fp16});
  progress.print(text("\n{:>9}  {:>9}  {:9}  output, with layers fused as in a run\n", "L2 error", "largest", ""));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    progress.print(
        row_of({*values_of(found[i]), *values_of(expected[i])}, tolerance, in_quotes(program.outputs[i].name)));
  }
  progress.print(first.empty() ? text("\nIn fp16, every layer stays finite and within {}.\n", tolerance)
                               : text("\nIn fp16, the first layer at fault: {}.\n", first));
  return 0;
}

}  // namespace gltensor::cli
