#include "saved/weight_packer.h"

#include "core/format.h"
#include "graph/fold.h"
#include "runtime/packing.h"

namespace gltensor::saved {
namespace {

using compiler::Blueprint;
using compiler::PackedPtr;

PackedPtr owning(HostData data) {
  const auto owner = std::make_shared<const HostData>(std::move(data));
  return std::make_shared<compiler::Packed>(owner->bytes(), owner);
}

[[noreturn]] void refuse_resident() {
  fail(ErrorCode::unsupported,
       "save_plan: a file cannot hold a tensor that is on the GPU; make it an input or a constant");
}

/// A tile takes a part of it in each run, so the file needs all its values.
graph::NodePtr folded(const graph::NodePtr& leaf) {
  for (const graph::NodePtr& node : graph::sorted({leaf}, [](const graph::Node& next) { return next.inputs; })) {
    const bool is_formula = node->as<graph::Map>() || node->as<graph::Reduce>();
    if (is_formula ? !node->formula().functions.empty() : !has_host_values(*node)) refuse_resident();
  }
  return graph::constant(leaf->shape, graph::fold(leaf));
}

}  // namespace

PackedPtr WeightPacker::texels_of(const Blueprint::Uploaded& contents, StorageType storage) {
  auto& known = known_[contents.values].textures;
  for (const auto& [layout, type, packed] : known) {
    if (layout == contents.layout && type == storage) return packed;
  }
  HostData texels = runtime::packed_texels(contents.layout, *contents.values, storage_of(storage));
  return std::get<PackedPtr>(known.emplace_back(contents.layout, storage, owning(std::move(texels))));
}

PackedPtr WeightPacker::block_of(const graph::ValuesPtr& values, const compiler::WeightBlock& packing) {
  auto& known = known_[values].blocks;
  for (const auto& [other, packed] : known) {
    if (other.packs_like(packing)) return packed;
  }
  return known.emplace_back(packing, owning(runtime::packed_block(*values, packing))).second;
}

void WeightPacker::pack(Blueprint& blueprint) {
  for (const Blueprint::Pass& pass : blueprint.passes) {
    if (pass.filter)
      fail(ErrorCode::unsupported, "save_plan: a file cannot hold a user's filter; run that before or after the plan");
  }
  for (Blueprint::Texture& texture : blueprint.textures) {
    if (std::holds_alternative<Blueprint::Borrowed>(texture.contents)) refuse_resident();
    if (const auto* values = std::get_if<Blueprint::Uploaded>(&texture.contents))
      texture.contents = texels_of(*values, texture.storage);
  }
  for (Blueprint::Block& block : blueprint.blocks) {
    if (block.packing) block = {.packed = block_of(block.values, *block.packing)};
  }
  if (!blueprint.prelude) return;
  const auto prelude = std::make_shared<Blueprint>(*blueprint.prelude);
  pack(*prelude);
  blueprint.prelude = prelude;
}

void WeightPacker::pack(compiler::Segment& segment) {
  if (segment.whole) pack(*segment.whole);
  if (!segment.tiling) return;
  for (compiler::Tiling::Kind& kind : segment.tiling->kinds) {
    pack(kind.blueprint);
    for (compiler::Tiling::Tile& tile : kind.tiles) {
      for (compiler::Tiling::Feed& feed : tile.feeds) feed.leaf = feed.leaf ? folded(feed.leaf) : nullptr;
    }
  }
}

}  // namespace gltensor::saved
