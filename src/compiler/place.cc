// The graph pass that finds a texture for each tensor, and a block for the weights that are not in one.
#include <unordered_map>

#include "compiler/compilation.h"
#include "compiler/memory_plan.h"
#include "graph/fold.h"
#include "graph/precision.h"

namespace gltensor::compiler {
namespace {

using graph::Node;
using graph::NodePtr;

class Placer {
 public:
  explicit Placer(Compilation& compilation)
      : compilation_(compilation),
        graph_(compilation.graph),
        capabilities_(compilation.target.capabilities),
        blueprint_(compilation.blueprint) {}

  void run() {
    for (const Arena& arena : compilation_.arenas) add_texture({arena.storage(), arena.extent(), Blueprint::Scratch{}});
    for (std::size_t pass = 0; pass < compilation_.stages.size(); ++pass) connect(pass);
    for (const NodePtr& input : graph_.inputs) {
      const auto found = tensors_.find(input.get());
      blueprint_.inputs.push_back(found == tensors_.end() ? std::nullopt : std::optional(found->second));
    }
    for (const NodePtr& output : graph_.outputs) blueprint_.outputs.push_back(tensors_.at(output.get()));
    add_prelude();
    place_results();
  }

 private:
  std::size_t add_tensor(const Node& node, std::size_t texture) {
    blueprint_.tensors.push_back({compilation_.layouts.at(&node), node.type, texture});
    return tensors_[&node] = blueprint_.tensors.size() - 1;
  }

  /// Numbers what a pass reads and writes, and notes for how long results live.
  void connect(std::size_t index) {
    const graph::Stage& stage = compilation_.stages[index];
    const std::optional<WeightBlock>& block = compilation_.methods[index].block;
    Blueprint::Pass& pass = blueprint_.passes[index];
    const bool exact = pass.filter != nullptr;
    for (int i = 0; i < count_of(stage.sources); ++i) {
      const NodePtr& source = stage.sources[i];
      if (block && block->source() == i) {
        pass.block = block_for(fold(source), *block);
        continue;
      }
      const auto known = tensors_.find(source.get());
      pass.sources.push_back(known != tensors_.end() ? known->second : add_tensor(*source, texture_for_leaf(source)));
      if (const auto result = results_.find(source.get()); result != results_.end()) {
        lifetimes_[result->second].last_pass = index;
        lifetimes_[result->second].exact |= exact;
      }
    }
    const Node& output = *stage.output;
    const Layout& layout = compilation_.layouts.at(&output);
    pass.output = add_tensor(output, layout.corner ? layout.corner->arena : 0);
    if (layout.corner) return;
    results_[&output] = lifetimes_.size();
    lifetimes_.push_back({compilation_.storage_of(output), layout.extent(), index, index, exact});
  }

  std::size_t block_for(const graph::ValuesPtr& values, const WeightBlock& packing) {
    std::vector<std::size_t>& known = blocks_of_[values.get()];
    for (const std::size_t block : known) {
      if (blueprint_.blocks[block].packing->packs_like(packing)) return block;
    }
    blueprint_.blocks.push_back({values, packing});
    return known.emplace_back(blueprint_.blocks.size() - 1);
  }

  std::size_t add_texture(Blueprint::Texture texture) {
    blueprint_.textures.push_back(std::move(texture));
    return blueprint_.textures.size() - 1;
  }

  std::size_t texture_for_values(const NodePtr& leaf, const Layout& layout) {
    const graph::ValuesPtr values = fold(leaf);
    const bool widens = compilation_.target.traits.fetches_floats_faster && !leaf->fits_halves;
    const bool half = compilation_.is_halved(*leaf) && !values->overflow_halves() && !widens;
    const StorageType storage = storage_for(layout, leaf->type, half, capabilities_);
    std::vector<std::size_t>& known = textures_of_[values.get()];
    for (const std::size_t index : known) {
      const Blueprint::Texture& texture = blueprint_.textures[index];
      if (texture.storage == storage && std::get<Blueprint::Uploaded>(texture.contents).layout == layout) return index;
    }
    return known.emplace_back(add_texture({storage, layout.extent(), Blueprint::Uploaded{values, layout}}));
  }

  std::size_t texture_for_leaf(const NodePtr& leaf) {
    const Layout& layout = compilation_.layouts.at(leaf.get());
    if (has_host_values(*leaf)) return texture_for_values(leaf, layout);
    const StorageType storage = compilation_.storage_of(*leaf);
    if (leaf->as<graph::Placeholder>()) return add_texture({storage, layout.extent(), Blueprint::Input{}});
    if (const auto* data = leaf->as<graph::Data>())
      return add_texture({storage, layout.extent(), Blueprint::Borrowed{data->resident}});
    hoisted_.outputs.push_back(compilation_.exact.count(leaf.get()) != 0 ? kept_in_fp32(leaf) : leaf);
    hoisted_.layouts.emplace_back(layout);
    return add_texture({storage, layout.extent(), Blueprint::Precomputed{hoisted_.outputs.size() - 1}});
  }

  void add_prelude() {
    if (hoisted_.outputs.empty()) return;
    const auto prelude = std::make_shared<Blueprint>(compile(hoisted_, compilation_.target, compilation_.tuning));
    for (Blueprint::Texture& texture : blueprint_.textures) {
      if (const auto* precomputed = std::get_if<Blueprint::Precomputed>(&texture.contents)) {
        texture.storage = prelude->texture_of(prelude->outputs[precomputed->output]).storage;
      }
    }
    blueprint_.prelude = prelude;
  }

  void place_results() {
    for (const NodePtr& output : graph_.outputs) {
      Lifetime& lifetime = lifetimes_[results_.at(output.get())];
      lifetime.last_pass = blueprint_.passes.size();
      lifetime.exact = true;
      // It may land in a texture of the caller's, whose storage is not known yet.
      lifetime.alone = !graph_.repeated || is_picture(output->shape, capabilities_);
    }
    const MemoryPlan plan = plan_memory(lifetimes_);
    const std::size_t first = blueprint_.textures.size();
    for (const MemoryPlan::Texture& texture : plan.textures)
      add_texture({texture.storage, texture.extent, Blueprint::Scratch{}});
    for (std::size_t i = 0; i < lifetimes_.size(); ++i)
      blueprint_.tensors[blueprint_.passes[lifetimes_[i].first_pass].output].texture = first + plan.texture_of[i];
    for (const std::size_t output : blueprint_.outputs) {
      blueprint_.textures[blueprint_.tensors[output].texture].contents = Blueprint::Output{};
    }
  }

  const Compilation& compilation_;
  const Graph& graph_;
  const Capabilities& capabilities_;
  Blueprint& blueprint_;
  std::unordered_map<const Node*, std::size_t> tensors_;
  std::vector<Lifetime> lifetimes_;                       // of the results that are in no arena
  std::unordered_map<const Node*, std::size_t> results_;  // among those
  // Several nodes may have the same values, which then go up once.
  std::unordered_map<const graph::Values*, std::vector<std::size_t>> textures_of_;
  std::unordered_map<const graph::Values*, std::vector<std::size_t>> blocks_of_;
  Graph hoisted_;
};

}  // namespace

void place(Compilation& compilation) { Placer(compilation).run(); }

}  // namespace gltensor::compiler
