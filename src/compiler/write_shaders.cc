// The graph pass that turns each stage into a pass of the blueprint.
#include <unordered_map>

#include "compiler/compilation.h"
#include "compiler/general.h"
#include "compiler/sharing.h"

namespace gltensor::compiler {
namespace {

Kernel kernel_of(const Compilation& compilation, const graph::Stage& stage, const Method& method) {
  Placement placement{{}, compilation.layouts.at(stage.output.get()), method.block};
  for (const graph::NodePtr& source : stage.sources) placement.sources.push_back(compilation.layouts.at(source.get()));
  if (method.block) placement.sources[method.block->source()].lane_axis = method.block->lane_axis();
  return general_kernel(stage, placement, method.long_steps, compilation.target.traits);
}

Blueprint::Pass filter_pass(const graph::Stage& stage, const Layout& output) {
  constexpr std::int64_t kGuessedWork = 64;  // for each texel
  return {
      .filter = stage.output->as<graph::UserFilter>()->call,
      .launches = {{.region = {0, 0, output.across, output.down}, .work = kGuessedWork * output.across * output.down}},
      .name = stage.name,
      .stop = stage.stop};
}

}  // namespace

void write_shaders(Compilation& compilation) {
  const std::vector<graph::Stage>& stages = compilation.stages;
  std::vector<Kernel> kernels;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (!stages[i].output->as<graph::UserFilter>())
      kernels.push_back(kernel_of(compilation, stages[i], compilation.methods[i]));
  }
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
    blueprint.passes.push_back({.shader = number->second,
                                .constants = std::move(kernel.constants),
                                .launches = std::move(kernel.launches),
                                .name = stage.name,
                                .layers = stage.layers,
                                .signature = stage.signature,
                                .variant = std::string(stage.loop ? compilation.variants[i]->name : ""),
                                .long_steps = compilation.methods[i].long_steps,
                                .operations = stage.operations(),
                                .stop = stage.stop});
  }
}

}  // namespace gltensor::compiler
