// The search for a few layers that, kept in float32, bring a model in halves within a tolerance.
#include <algorithm>
#include <cmath>
#include <deque>

#include "core/difference.h"
#include "core/held.h"
#include "core/timing.h"
#include "model/runner.h"
#include "runtime/access.h"

namespace gltensor {
namespace {

using Samples = std::vector<std::vector<Tensor>>;

/// Runs a model with some layers in float32, and compares its outputs with those of float32 throughout.
class Trials {
 public:
  Trials(GLContext& context, const model::Runner& runner, const Samples& samples)
      : context_(context), runner_(runner), samples_(samples), expected_(outputs_of(Precision::fp32, {})) {}

  /// The largest relative L2 error of any output for any sample.
  [[nodiscard]] double error_with(const model::LayerSet& in_fp32) const {
    const std::vector<graph::ValuesPtr> found = outputs_of(Precision::fp16, in_fp32);
    double largest = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i]->size() != expected_[i]->size()) return HUGE_VAL;
      const Difference difference(*found[i], *expected_[i]);
      largest = std::max(largest, difference.not_finite_alike ? HUGE_VAL : difference.relative_l2);
    }
    return largest;
  }

 private:
  [[nodiscard]] std::vector<graph::ValuesPtr> outputs_of(Precision precision, const model::LayerSet& in_fp32) const {
    model::Runner trial(runner_, precision, in_fp32);
    std::vector<graph::ValuesPtr> outputs;
    for (const std::vector<Tensor>& sample : samples_) {
      for (const Tensor& output : trial.run(context_, sample))
        outputs.push_back(runtime::host_values(runtime::Access::node(output)));
    }
    return outputs;
  }

  GLContext& context_;
  const model::Runner& runner_;
  const Samples& samples_;
  std::vector<graph::ValuesPtr> expected_;
};

}  // namespace

// It starts with every layer in float32, and gives up ever shorter runs of them wherever the error allows. So it always
// holds an answer, and needs about k log n trials to find k layers among n.
Calibration Model::calibrate(GLContext& context, const Samples& samples, const CalibrationOptions& options) const {
  if (samples.empty()) fail(ErrorCode::invalid_argument, "calibrate: there are no samples");
  if (!(options.tolerance >= 0)) fail(ErrorCode::invalid_argument, "calibrate: the tolerance is {}", options.tolerance);
  const Stopwatch watch;
  const model::Runner& runner = *held(impl_, "Model");
  const std::vector<model::Layer>& layers = runner.network()->layers;
  const Trials trials(context, runner, samples);
  Calibration found{.fp16_error = trials.error_with({})};
  found.error = found.fp16_error;
  if (found.error <= options.tolerance) return found;

  model::LayerSet kept(layers.size(), true);
  found.error = trials.error_with(kept);
  std::deque<std::pair<std::ptrdiff_t, std::ptrdiff_t>> runs;
  const auto split = [&](std::ptrdiff_t first, std::ptrdiff_t end) {
    if (end - first > 1) runs.insert(runs.end(), {{first, (first + end) / 2}, {(first + end) / 2, end}});
  };
  if (found.error <= options.tolerance) split(0, std::ssize(layers));
  for (; !runs.empty() && watch.seconds() < options.budget.count(); runs.pop_front()) {
    const auto [first, end] = runs.front();
    model::LayerSet fewer = kept;
    std::fill(fewer.begin() + first, fewer.begin() + end, false);
    if (const double error = trials.error_with(fewer); error <= options.tolerance) {
      kept = std::move(fewer);
      found.error = error;
    } else {
      split(first, end);
    }
  }
  found.ran_out_of_time = !runs.empty();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (kept[i]) found.fp32_layers.push_back(layers[i].label);
  }
  return found;
}

}  // namespace gltensor
