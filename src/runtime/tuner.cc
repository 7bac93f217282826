// The autotuner. It compiles the whole graph with each variant, so that a layer is timed with the work fused into it.
#include "gltensor/runtime/tune.h"

#include <algorithm>
#include <cmath>

#include "core/difference.h"
#include "core/timing.h"
#include "runtime/access.h"
#include "runtime/tuning_cache.h"

namespace gltensor {
namespace {

using compiler::kVariants;
using compiler::Variant;
using runtime::Access;

// Timings are noisy, so a variant has to win by this much.
constexpr double kClearWin = 0.95;

/// The shortest of a few runs of `measure`, which returns a time for each of several things.
std::vector<double> shortest_times(const std::function<std::vector<double>()>& measure) {
  constexpr int kFewest = 3;
  constexpr int kMost = 15;
  constexpr double kEnoughSeconds = 0.2;
  const Stopwatch watch;
  std::vector<double> best = measure();
  for (int runs = 1; runs < kFewest || (runs < kMost && watch.seconds() < kEnoughSeconds); ++runs) {
    const std::vector<double> next = measure();
    std::transform(best.begin(), best.end(), next.begin(), best.begin(),
                   [](double a, double b) { return std::min(a, b); });
  }
  return best;
}

class Tuner {
 public:
  Tuner(gl::Device& device, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
        const std::vector<Tensor>& samples, const PlanOptions& options)
      : device_(device), inputs_(inputs), outputs_(outputs), samples_(samples), options_(options) {}

  TuningReport run(double budget) {
    const Stopwatch watch;
    Plan untuned = Access::compile(inputs_, outputs_, compiler::all_with(kVariants[0], options_));
    expected_ = results_of(untuned);
    const std::vector<LayerTimes> times = time_layers({&untuned});
    for (const auto& [signature, seconds] : times[0]) layers_[signature] = {kVariants.data(), seconds, seconds};
    for (const Variant& variant : std::span(kVariants).subspan(1)) {
      if (layers_.empty()) break;
      const bool has_time = watch.seconds() < budget;
      ++(has_time ? report_.variants_tried : report_.variants_left);
      if (has_time) attempt(variant.name, [&] { try_variant(variant, untuned); });
    }
    report_.untuned_seconds = report_.tuned_seconds = time_runs({&untuned})[0];
    bool wins = false;
    attempt("the winners together", [&] { wins = try_winners(untuned); });
    for (const auto& [signature, layer] : layers_) {
      const Variant& variant = wins ? *layer.best : kVariants[0];
      device_.service<runtime::TuningCache>().store(signature, options_, variant);
      report_.layers.push_back(
          {signature, std::string(variant.name), layer.untuned, wins ? layer.seconds : layer.untuned});
    }
    return std::move(report_);
  }

 private:
  using LayerTimes = std::map<std::string, double>;
  struct Layer {
    const Variant* best;
    double seconds;
    double untuned;
  };

  void attempt(std::string_view name, const std::function<void()>& trial) {
    try {
      trial();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::context_lost) throw;
      report_.rejected.push_back(text("{}: {}", name, error.what()));
    }
  }

  void try_variant(const Variant& variant, Plan& untuned) {
    Plan plan = Access::compile(inputs_, outputs_, compiler::all_with(variant, options_));
    check(plan);
    // A GPU's clock drops while shaders compile, so only the ratio to the untuned plan counts.
    const std::vector<LayerTimes> times = time_layers({&untuned, &plan});
    for (auto& [signature, layer] : layers_) {
      const double seconds = layer.untuned * (times[1].at(signature) / times[0].at(signature));
      device_.log()(LogLevel::info, "{} takes {:.4f} ms as {}", signature, seconds * 1000, variant.name);
      if (seconds < std::min(layer.seconds, layer.untuned * kClearWin)) layer = {&variant, seconds, layer.untuned};
    }
  }

  /// A layer's variant also decides the layout that the next one reads, so the winners may lose together.
  bool try_winners(Plan& untuned) {
    const auto is_untuned = [](const auto& entry) { return entry.second.best == kVariants.data(); };
    if (std::all_of(layers_.begin(), layers_.end(), is_untuned)) return false;
    const auto best_for = [&](const std::string& signature) -> const Variant& {
      return layers_.count(signature) != 0 ? *layers_.at(signature).best : kVariants[0];
    };
    Plan tuned = Access::compile(inputs_, outputs_, {options_, best_for});
    check(tuned);
    const std::vector<double> seconds = time_runs({&untuned, &tuned});
    report_.untuned_seconds = seconds[0];
    report_.tuned_seconds = std::min(seconds[0], seconds[1]);
    return seconds[1] < seconds[0];
  }

  std::vector<graph::ValuesPtr> results_of(Plan& plan) const {
    std::vector<graph::ValuesPtr> results;
    for (const Tensor& output : plan.run(samples_)) results.push_back(runtime::host_values(Access::node(output)));
    return results;
  }

  /// Sums in another order round otherwise, and that may tip an integer result, so these too have a tolerance.
  void check(Plan& plan) const {
    const std::vector<graph::ValuesPtr> found = results_of(plan);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const bool is_exact = found[i]->type() == DataType::float32 && options_.precision == Precision::fp32;
      const Difference difference(*found[i], *expected_[i]);
      if (difference.not_finite_alike || difference.relative_l2 > (is_exact ? kFloatTolerance : kHalfTolerance)) {
        fail(ErrorCode::driver_error, "output {} differs from the untuned one, by a relative {:.2g}", i,
             difference.not_finite_alike ? HUGE_VAL : difference.relative_l2);
      }
    }
  }

  std::vector<LayerTimes> time_layers(const std::vector<Plan*>& plans) const {
    const std::vector<double> times = shortest_times([&] {
      std::vector<double> seconds;
      for (Plan* plan : plans) {
        for (const PassInfo& pass : plan->profile(samples_)) seconds.push_back(pass.gpu_seconds);
      }
      return seconds;
    });
    std::vector<LayerTimes> totals;
    auto next = times.begin();
    for (const Plan* plan : plans) {
      LayerTimes& total = totals.emplace_back();
      for (const std::string& signature : Access::signatures(*plan)) total[signature] += *next++;
      total.erase("");
    }
    return totals;
  }

  /// In turns, so that a change in the machine's load meets them alike.
  std::vector<double> time_runs(const std::vector<Plan*>& plans) const {
    return shortest_times([&] {
      std::vector<double> seconds;
      for (Plan* plan : plans) {
        const Stopwatch watch;
        plan->run(samples_);
        device_.finish();
        seconds.push_back(watch.seconds());
      }
      return seconds;
    });
  }

  gl::Device& device_;
  const std::vector<Tensor>& inputs_;
  const std::vector<Tensor>& outputs_;
  const std::vector<Tensor>& samples_;
  PlanOptions options_;
  std::vector<graph::ValuesPtr> expected_;
  std::map<std::string, Layer> layers_;
  TuningReport report_;
};

}  // namespace

TuningReport tune(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                  const std::vector<Tensor>& samples, std::chrono::duration<double> budget,
                  const PlanOptions& options) {
  gl::Device* device = inputs.empty() ? nullptr : Access::node(inputs[0])->device.get();
  if (!device) fail(ErrorCode::invalid_argument, "tune: it needs placeholders, as compile does");
  const gl::Current current(*device);
  return Tuner(*device, inputs, outputs, samples, options).run(budget.count());
}

}  // namespace gltensor
