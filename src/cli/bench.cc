#include <algorithm>
#include <numeric>
#include <utility>

#include "cli/job.h"
#include "cli/report.h"
#include "cli/runnable.h"
#include "core/files.h"
#include "core/format.h"
#include "core/timing.h"

namespace gltensor::cli {
namespace {

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Computes the whole model, and ends by reading one element back.
void run_to_end(GLContext& context, Runnable& runnable, const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> outputs = runnable.run(inputs);
  outputs.back().wait();
  // Another output may come from a later pass.
  if (outputs.size() > 1) context.finish();
}

Report time_layers(Plan& plan, const std::vector<Tensor>& inputs, std::size_t runs) {
  const std::vector<PassInfo> passes = plan.passes();
  std::vector<std::vector<double>> times(passes.size());
  for (std::size_t run = 0; run < runs; ++run) {
    const std::vector<PassInfo> timed = plan.profile(inputs);
    for (std::size_t i = 0; i < passes.size(); ++i) times[i].push_back(timed[i].gpu_seconds * 1000);
  }
  std::vector<double> medians(passes.size());
  std::transform(times.begin(), times.end(), medians.begin(), median_of);
  const double total = std::accumulate(medians.begin(), medians.end(), 0.0);
  Report layers = Report::array();
  for (std::size_t i = 0; i < passes.size(); ++i) {
    layers.push_back({{"ms", medians[i]},
                      {"estimate_ms", passes[i].estimated_seconds * 1000},
                      {"share", medians[i] / total},
                      {"gflops", passes[i].operations / medians[i] / 1e6},
                      {"draws", passes[i].draws},
                      {"shape", sizes_in(passes[i].shape)},
                      {"name", passes[i].name},
                      {"layers", passes[i].layers}});
  }
  return layers;
}

/// The passes end to end, in the trace event format that Chrome and Perfetto open. Its times are microseconds.
void save_trace(const Report& layers, const std::filesystem::path& file) {
  Report events = Report::array();
  double start = 0;
  for (const Report& layer : layers) {
    const double duration = layer["ms"].get<double>() * 1000;
    events.push_back({{"name", layer["name"]},
                      {"ph", "X"},
                      {"ts", start},
                      {"dur", duration},
                      {"pid", 1},
                      {"tid", 1},
                      {"args", layer}});
    start += duration;
  }
  blame(file.string(), [&] {
    write_file(file, {Report{{"traceEvents", events}}.dump(-1, ' ', false, Report::error_handler_t::replace)});
  });
}

/// Divides the time to the first result among the library's own timers, and the steps that it is told of.
class Phases {
 public:
  explicit Phases(const GLContext& context) : context_(context) {}

  /// `step` gets the time since the one before it ended, less what the library has counted meanwhile.
  void end(const char* step) {
    const ContextStats stats = context_.stats();
    const double rest =
        watch_.seconds() - stats.seconds_planning - stats.seconds_on_programs - stats.seconds_on_weights;
    times_[step] = (rest - std::exchange(rest_, rest)) * 1000;
    times_["plan"] = stats.seconds_planning * 1000;
    times_["programs"] = stats.seconds_on_programs * 1000;
    times_["weights"] = stats.seconds_on_weights * 1000;
    total_ = watch_.seconds() * 1000;
  }
  [[nodiscard]] double total_ms() const { return total_; }
  [[nodiscard]] const Report& report() const { return times_; }

 private:
  const GLContext& context_;
  Stopwatch watch_;
  double rest_ = 0;
  double total_ = 0;
  Report times_{{"load", 0}, {"inputs", 0}, {"plan", 0}, {"programs", 0}, {"weights", 0}, {"run", 0}};
};

Precision precision_of(const Job& job) {
  return is_saved_plan(job.model) ? saved_plan_info(job.model).options.precision : job.engine.precision;
}

Report measure(const Job& job, const BenchOptions& options) {
  constexpr double kMilliseconds = 2000;
  constexpr std::size_t kFewestRuns = 5;
  constexpr std::size_t kMostRuns = 1000;
  const Stopwatch opening;
  GLContext context = open_context(job.engine);
  // As in an application, where the context stays current from frame to frame.
  const GLContext::Scope scope(context);
  const double context_ms = opening.seconds() * 1000;
  Progress progress;
  Phases phases(context);
  Runnable runnable(context, job);
  phases.end("load");
  const std::vector<Tensor> inputs = on_host(load_inputs(&context, runnable.inputs(), job, Missing::make_up).tensors);
  phases.end("inputs");
  progress.show("compiling shaders");
  run_to_end(context, runnable, inputs);
  phases.end("run");

  const std::uint64_t draws_before = context.stats().draws;
  std::vector<double> times;
  const Stopwatch all;
  const auto wants_more = [&] {
    if (options.runs > 0) return std::ssize(times) < options.runs;
    return times.size() < kFewestRuns || (times.size() < kMostRuns && all.seconds() * 1000 < kMilliseconds);
  };
  while (wants_more()) {
    progress.show(text("run {}", times.size() + 1));
    const Stopwatch one;
    run_to_end(context, runnable, inputs);
    times.push_back(one.seconds() * 1000);
  }
  const std::shared_ptr<Plan> plan = runnable.plan(inputs);
  const Capabilities& device = context.capabilities();
  Report report{{"model", job.model.string()},
                {"renderer", device.renderer},
                {"profile", to_string(device.profile)},
                {"precision", precision_of(job) == Precision::fp16 ? "fp16" : "fp32"},
                {"median_ms", median_of(times)},
                {"min_ms", *std::min_element(times.begin(), times.end())},
                {"runs", times.size()},
                {"context_ms", context_ms},
                {"first_run_ms", phases.total_ms()},
                {"phases_ms", phases.report()},
                {"draws", (context.stats().draws - draws_before) / times.size()},
                {"programs_compiled", context.stats().programs_compiled},
                {"programs_loaded", context.stats().programs_loaded},
                {"gpu_bytes", plan ? plan->gpu_bytes() : context.stats().live_bytes}};
  if (!options.layers && options.trace.empty()) return report;
  if (!plan) fail(ErrorCode::unsupported, "--layers needs a plan, and this model's shapes depend on its data");
  progress.show("timing each pass");
  report["layers"] = time_layers(*plan, inputs, std::min(times.size(), kFewestRuns));
  if (!options.trace.empty()) save_trace(report["layers"], options.trace);
  return report;
}

}  // namespace

int bench(const Job& job, const BenchOptions& options, bool as_json) {
  print_report(measure(job, options), as_json);
  return 0;
}

}  // namespace gltensor::cli
