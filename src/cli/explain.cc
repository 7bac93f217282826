#include <iostream>

#include "cli/inputs.h"
#include "cli/targets.h"
#include "core/files.h"
#include "core/format.h"

namespace gltensor::cli {
namespace {

void save_programs(const PlanReport& plan, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < plan.programs.size(); ++i) {
    const std::filesystem::path file = folder / text("program_{}.frag", i);
    blame(file.string(), [&] { write_file(file, {plan.programs[i]}); });
  }
}

Report describe_pass(const PassReport& pass) {
  return {{"name", pass.name},
          {"layers", pass.layers},
          {"shape", sizes_in(pass.shape)},
          {"stored_because", pass.stored_because},
          {"layout", pass.layout},
          {"texture", pass.texture},
          {"variant", pass.variant},
          {"program", pass.program.value_or(0)},
          {"draws", pass.draws},
          {"fragments", pass.fragments},
          {"steps", pass.steps},
          {"operations", pass.operations},
          {"bytes_read", pass.bytes_read},
          {"bytes_written", pass.bytes_written}};
}

void print_pass(std::size_t number, const PassReport& pass) {
  std::cout << text("pass {}: {}, {}\n", number, pass.name, pass.shape);
  if (!pass.layers.empty()) std::cout << text("  layers   {}\n", join(pass.layers));
  std::cout << text("  stored   as {}\n  layout   {}; in {}\n", pass.stored_because, pass.layout, pass.texture);
  if (!pass.variant.empty()) std::cout << text("  variant  {}\n", pass.variant);
  std::cout << text("  work     program {}, {} draw(s), {:.0f} operations, {} bytes read and {} written\n\n",
                    pass.program.value_or(0), pass.draws, pass.operations, pass.bytes_read, pass.bytes_written);
}

Report totals_of(const PlanReport& plan, const Job& job, const Capabilities& device, bool is_quantized) {
  std::int64_t draws = 0;
  double operations = 0;
  for (const PassReport& pass : plan.passes) {
    draws += pass.draws;
    operations += pass.operations;
  }
  return {{"model", job.model.string()},
          {"renderer", device.renderer},
          {"profile", to_string(device.profile)},
          {"precision", job.engine.precision == Precision::fp16 && !is_quantized ? "fp16" : "fp32"},
          {"passes", plan.passes.size()},
          {"draws", draws},
          {"programs", plan.programs.size()},
          {"operations", static_cast<std::uint64_t>(operations)},
          {"tiles", plan.tiles},
          {"gpu_bytes", plan.gpu_bytes}};
}

}  // namespace

int explain(const Job& job, const ExplainOptions& options, bool as_json) {
  const Capabilities device = find_target(options.target);
  const Model model = Model::load(job.model, job.engine.model_options());
  const PlanReport plan = model.explain(device, load_inputs(nullptr, model.inputs(), job, Missing::make_up).tensors);
  if (!options.glsl.empty()) save_programs(plan, options.glsl);

  Report report = totals_of(plan, job, device, model.info().is_quantized);
  if (as_json) {
    report["plan"] = Report::array();
    for (const PassReport& pass : plan.passes) report["plan"].push_back(describe_pass(pass));
  }
  for (const auto& [graph_pass, listing] : options.listings ? plan.listings : std::vector<PlanReport::Listing>()) {
    if (as_json) report["listings"][graph_pass] = listing;
    if (!as_json) std::cout << text("== after {}\n{}\n", graph_pass, listing);
  }
  for (std::size_t i = 0; !as_json && i < plan.passes.size(); ++i) print_pass(i + 1, plan.passes[i]);
  print_report(report, as_json);
  return 0;
}

}  // namespace gltensor::cli
