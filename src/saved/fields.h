// The members behind each table of plan.fbs, in the order of its fields. Reading and writing both go by these.
#pragma once

#include <concepts>
#include <tuple>

#include "compiler/segment.h"

namespace gltensor::saved {

using compiler::Blueprint;
using compiler::Script;
using compiler::Segment;
using compiler::Tiling;

enum RootField { kVersionField, kBlobsField, kContentsField };

// Three tables stand for members that point to something.
struct StoredValues {
  DataType type = DataType::float32;
  compiler::PackedPtr blob;
};
struct StoredLeaf {
  Shape shape;
  graph::ValuesPtr values;
};
struct StoredContents {
  enum class Holds { scratch, input, output, precomputed, packed };
  Holds holds = Holds::scratch;
  std::size_t index = 0;
};
using Contents = decltype(Blueprint::Texture::contents);

template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

auto fields_of(Is<StoredValues> auto& x) { return std::tie(x.type, x.blob); }
auto fields_of(Is<StoredLeaf> auto& x) { return std::tie(x.shape, x.values); }
auto fields_of(Is<compiler::Port> auto& x) { return std::tie(x.shape, x.type); }
auto fields_of(Is<graph::Box> auto& x) { return std::tie(x.start, x.size); }

auto fields_of(Is<KernelCode> auto& x) {
  return std::tie(x.code, x.half_inputs, x.first_output, x.outputs, x.constant_vectors, x.block_bytes);
}
auto fields_of(Is<StoredContents> auto& x) { return std::tie(x.holds, x.index); }
auto fields_of(Is<Blueprint::Texture> auto& x) {
  return std::tie(x.storage, x.extent.width, x.extent.height, x.extent.layers, x.contents);
}
auto fields_of(Is<compiler::Corner> auto& x) { return std::tie(x.x, x.y, x.arena); }
auto fields_of(Is<compiler::Layout> auto& x) {
  return std::tie(x.shape, x.lane_axis, x.plane_axis, x.cell.pixels, x.cell.slices, x.is_atlas, x.tile_width,
                  x.tile_height, x.across, x.down, x.pages, x.spare_columns, x.spare_rows, x.corner);
}
auto fields_of(Is<Blueprint::StoredTensor> auto& x) { return std::tie(x.layout, x.type, x.texture, x.holds_words); }
auto fields_of(Is<Blueprint::Block> auto& x) { return std::tie(x.packed); }
auto fields_of(Is<compiler::Launch> auto& x) {
  return std::tie(x.region.x, x.region.y, x.region.width, x.region.height, x.page, x.weights_offset, x.work);
}
auto fields_of(Is<Blueprint::Pass> auto& x) {
  return std::tie(x.sources, x.output, x.block, x.shader, x.constants, x.launches, x.follows_barrier, x.time, x.name,
                  x.layers, x.operations);
}
auto fields_of(Is<Blueprint> auto& x) {
  return std::tie(x.shaders, x.textures, x.tensors, x.blocks, x.passes, x.inputs, x.outputs, x.prelude);
}

auto fields_of(Is<Tiling::Feed> auto& x) { return std::tie(x.input, x.leaf, x.box); }
auto fields_of(Is<Tiling::Tile> auto& x) { return std::tie(x.feeds, x.outputs); }
auto fields_of(Is<Tiling::Kind> auto& x) { return std::tie(x.blueprint, x.tiles); }
auto fields_of(Is<Tiling> auto& x) { return std::tie(x.outputs, x.kinds, x.gpu_bytes); }

auto fields_of(Is<Segment::Output> auto& x) { return std::tie(x.port, x.constant, x.index); }
auto fields_of(Is<Segment::Indices> auto& x) { return std::tie(x.input, x.sizes); }
auto fields_of(Is<Segment> auto& x) { return std::tie(x.inputs, x.outputs, x.indices, x.whole, x.tiling); }

auto fields_of(Is<Script::Step> auto& x) { return std::tie(x.action, x.target, x.from, x.to); }
auto fields_of(Is<Script::Constant> auto& x) { return std::tie(x.slot, x.shape, x.values); }
auto fields_of(Is<Script::Result> auto& x) { return std::tie(x.slot, x.count, x.axis); }
auto fields_of(Is<Script> auto& x) { return std::tie(x.slots, x.constants, x.steps, x.results); }

auto fields_of(Is<Dimension> auto& x) { return std::tie(x.size, x.name); }
auto fields_of(Is<std::vector<Dimension>> auto& x) { return std::tie(x); }
auto fields_of(Is<Quantization> auto& x) { return std::tie(x.scale, x.zero_point); }
auto fields_of(Is<TensorInfo> auto& x) {
  return std::tie(x.name, x.type, x.dimensions, x.decides_shapes, x.quantization, x.mean, x.deviation, x.labels,
                  x.declared_type);
}
auto fields_of(Is<compiler::PlanContents::Setting> auto& x) { return std::tie(x.input, x.values); }
auto fields_of(Is<compiler::PlanContents> auto& x) {
  return std::tie(x.inputs, x.outputs, x.settings, x.segments, x.script, x.options.precision, x.options.arithmetic,
                  x.target);
}

/// Calls `visit(field, member)` for each in turn.
template <class Struct, class Visit>
void for_each_field(Struct& x, const Visit& visit) {
  int field = 0;
  std::apply([&](auto&... members) { (visit(field++, members), ...); }, fields_of(x));
}

template <class T>
concept Table = requires(T& x) {
  fields_of(x);
};
/// All are stored as `long`.
template <class T>
concept Integer = std::integral<T> || std::is_enum_v<T>;

/// In a field or a list that may have no position.
constexpr std::int64_t kNone = -1;

}  // namespace gltensor::saved
