// The graph pass that turns each stage into a pass of the blueprint.
#include <unordered_map>

#include "compiler/compilation.h"
#include "compiler/general.h"
#include "compiler/sharing.h"
#include "core/format.h"

namespace gltensor::compiler {
namespace {

/// Writes a kernel once for all the stages that are alike, as a network's repeated blocks are.
class KernelWriter {
 public:
  explicit KernelWriter(const Compilation& compilation) : compilation_(compilation) {}

  void add(const graph::Stage& stage, const Method& method) {
    Job job{&stage,
            {{}, compilation_.layouts.at(stage.output.get()), method.block, compilation_.multiplies_halves(stage)},
            method.long_steps,
            kernels_.size()};
    std::vector<Layout>& sources = job.placement.sources;
    for (const graph::NodePtr& source : stage.sources) sources.push_back(compilation_.layouts.at(source.get()));
    if (method.block) sources[method.block->source()].lane_axis = method.block->lane_axis();

    Job& last = jobs_[text("{} {} {}", stage.output->shape, stage.formula.terms.size(), stage.signature)];
    const bool is_known = last.stage && last.placement == job.placement && last.long_steps == job.long_steps &&
                          last.stage->computes_like(stage);
    kernels_.push_back(is_known ? Kernel(kernels_[last.kernel])
                                : general_kernel(stage, job.placement, job.long_steps, compilation_.target.traits));
    last = std::move(job);
  }

  std::vector<Kernel> take() { return std::move(kernels_); }

 private:
  struct Job {
    const graph::Stage* stage = nullptr;
    Placement placement;
    bool long_steps = false;
    std::size_t kernel = 0;
  };

  const Compilation& compilation_;
  std::vector<Kernel> kernels_;
  std::unordered_map<std::string, Job> jobs_;  // the latest of each kind
};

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
  KernelWriter writer(compilation);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (!stages[i].output->as<graph::UserFilter>()) writer.add(stages[i], compilation.methods[i]);
  }
  std::vector<Kernel> kernels = writer.take();
  share_programs(kernels);

  Blueprint& blueprint = compilation.blueprint;
  std::unordered_map<std::string, std::size_t> numbers;
  auto next = kernels.begin();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const graph::Stage& stage = stages[i];
    if (stage.output->as<graph::UserFilter>()) {
      blueprint.passes.push_back(filter_pass(stage, compilation.layouts.at(stage.output.get())));
      continue;
    }
    Kernel& kernel = *next++;
    const auto [number, is_new] = numbers.try_emplace(kernel.shader.key(), blueprint.shaders.size());
    if (is_new) blueprint.shaders.push_back(std::move(kernel.shader));
    blueprint.passes.push_back(
        {.shader = number->second,
         .constants = std::move(kernel.constants),
         .launches = std::move(kernel.launches),
         .follows_barrier = compilation.methods[i].follows_barrier,
         .time = compilation.methods[i].estimate.time,
         .name = stage.name(),
         .layers = stage.layers(),
         .signature = stage.signature,
         .variant = std::string(stage.loop && !stage.loop->needed ? compilation.variants[i]->name : ""),
         .long_steps = compilation.methods[i].long_steps,
         .steps = kernel.steps,
         .operations = stage.operations(),
         .stop = stage.stop});
  }
}

}  // namespace gltensor::compiler
