// The graph pass that turns each stage into a pass of the blueprint.
#include <unordered_map>

#include "compiler/compilation.h"
#include "compiler/general.h"
#include "compiler/kernel_library.h"
#include "compiler/shader_set.h"
#include "compiler/sharing.h"
#include "shaders.h"

namespace gltensor::compiler {
namespace {

KernelJob job_for(const Compilation& compilation, const graph::Stage& stage, const Method& method) {
  Placement placement{
      {}, compilation.layouts.at(stage.output.get()), method.block, compilation.multiplies_halves(stage)};
  for (const graph::NodePtr& source : stage.sources) placement.sources.push_back(compilation.layouts.at(source.get()));
  if (method.block) placement.sources[method.block->source()].lane_axis = method.block->lane_axis();
  return {&stage, std::move(placement), method.long_steps};
}

/// Writes a kernel once for all the stages that are alike, as a network's repeated blocks are.
std::vector<Kernel> kernels_for(std::span<const KernelJob> jobs) {
  std::vector<Kernel> kernels;
  std::unordered_map<std::string, std::size_t> firsts;
  for (const KernelJob& job : jobs) {
    const auto [first, is_new] = firsts.try_emplace(ShaderSet::key_for({&job, 1}), kernels.size());
    kernels.push_back(is_new ? general_kernel(*job.stage, job.placement, job.long_steps)
                             : Kernel(kernels[first->second]));
  }
  return kernels;
}

ShaderSet write_set(std::span<const KernelJob> jobs) {
  std::vector<Kernel> kernels = kernels_for(jobs);
  share_programs(kernels);
  ShaderSet set;
  std::unordered_map<std::string, std::size_t> numbers;
  for (Kernel& kernel : kernels) {
    kernel.shader.code = filled_in(shaders::kGeneral, kernel.tags);
    const auto [number, is_new] = numbers.try_emplace(kernel.shader.key(), set.shaders.size());
    if (is_new) set.shaders.push_back(with_library(std::move(kernel.shader)));
    set.uses.push_back({number->second, std::move(kernel.constants), kernel.steps});
  }
  return set;
}

/// Writing is half of the compiler's time. A graph that runs once is not worth a file, since its numbers are in the
/// key.
ShaderSet set_for(const Compilation& compilation, std::span<const KernelJob> jobs) {
  const auto& remembered = compilation.tuning.remembered;
  if (!remembered || !compilation.graph.repeated) return write_set(jobs);
  return ShaderSet::from_bytes(remembered(ShaderSet::key_for(jobs), [&] { return write_set(jobs).bytes(); }));
}

Blueprint::Pass filter_pass(const graph::Stage& stage, const Layout& output) {
  constexpr std::int64_t kGuessedWork = 64;  // for each texel
  return {
      .filter = stage.output->as<graph::UserFilter>()->call,
      .launches = {{.region = {0, 0, output.across, output.down}, .work = kGuessedWork * output.across * output.down}},
      .name = stage.name(),
      .stop = stage.stop};
}

}  // namespace

void write_shaders(Compilation& compilation) {
  const std::vector<graph::Stage>& stages = compilation.stages;
  std::vector<KernelJob> jobs;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (!stages[i].output->as<graph::UserFilter>())
      jobs.push_back(job_for(compilation, stages[i], compilation.methods[i]));
  }
  ShaderSet set = set_for(compilation, jobs);

  Blueprint& blueprint = compilation.blueprint;
  blueprint.shaders = std::move(set.shaders);
  std::size_t next = 0;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const graph::Stage& stage = stages[i];
    if (stage.output->as<graph::UserFilter>()) {
      blueprint.passes.push_back(filter_pass(stage, compilation.layouts.at(stage.output.get())));
      continue;
    }
    const Placement& placement = jobs[next].placement;
    ShaderSet::Use& use = set.uses.at(next++);
    blueprint.passes.push_back(
        {.shader = use.shader,
         .constants = std::move(use.constants),
         .launches = launches_for(stage, placement, compilation.target.traits),
         .follows_barrier = compilation.methods[i].follows_barrier,
         .time = compilation.methods[i].estimate.time,
         .name = stage.name(),
         .layers = stage.layers(),
         .signature = stage.signature,
         .variant = std::string(stage.loop && !stage.loop->needed ? compilation.variants[i]->name : ""),
         .long_steps = compilation.methods[i].long_steps,
         .steps = use.steps,
         .operations = stage.operations(),
         .stop = stage.stop});
  }
}

}  // namespace gltensor::compiler
