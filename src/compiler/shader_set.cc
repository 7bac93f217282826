// Each struct is taken apart whole, so that a new member cannot be left out of a key unnoticed.
#include "compiler/shader_set.h"

#include "core/entry_bytes.h"

namespace gltensor::compiler {
namespace {

void describe(EntryWriter& key, const graph::Formula& formula) {
  const auto& [terms, functions] = formula;
  key.add(functions, terms.size());
  for (const auto& [op, kind, value, operands, factors, range, variables] : terms)
    key.add(op, kind, value, operands, factors, range.low, range.high, variables);
}

/// A tuple is known by what it makes of two states.
void describe(EntryWriter& key, const graph::Combiner& combine, DataType type) {
  key.add(combine.name(), combine.members());
  if (!combine.is_tuple()) return;
  graph::Builder builder;
  std::array<graph::State, 2> states;
  for (int i = 0; i < 2 * combine.members(); ++i)
    states[i / combine.members()].push_back(builder.accumulator(graph::kind_of(type), i));
  for (const graph::State& state : {combine.merge(states), combine.empty(builder, type)}) {
    for (const graph::Expr& member : state) key.add(member.id);
  }
  describe(key, builder.formula());
}

void describe(EntryWriter& key, const graph::Stage& stage) {
  const auto& [output, nodes, formula, sources, result, loop, blocking, keeps_fp32, signature, stop] = stage;
  const auto& [lanes, planes, is_dense, pixels] = blocking;
  describe(key, formula);
  key.add(output->shape, output->type, result, lanes, planes, is_dense, pixels, stop, sources.size(), loop.has_value());
  for (const graph::NodePtr& source : sources) key.add(source->shape, source->type);
  if (!loop) return;
  const auto& [bodies, combine, extents, type, needed] = *loop;
  key.add(bodies, extents, type, needed);
  describe(key, combine, type);
}

void describe(EntryWriter& key, const Layout& layout) {
  const auto& [shape, lane_axis, plane_axis, cell, is_atlas, tile_width, tile_height, across, down, pages,
               spare_columns, spare_rows, corner] = layout;
  key.add(shape, lane_axis, plane_axis, cell.pixels, cell.slices, is_atlas, tile_width, tile_height, across, down,
          pages, spare_columns, spare_rows, corner.has_value());
  if (corner) key.add(corner->x, corner->y, corner->arena);
}

void describe(EntryWriter& key, const Placement& placement) {
  const auto& [sources, output, block, multiplies_halves] = placement;
  for (const Layout& source : sources) describe(key, source);
  describe(key, output);
  key.add(multiplies_halves, block.has_value());
  // With the source's shape and the output's cell, these give all its places.
  if (block) key.add(block->source(), block->lane_axis(), block->holds_halves(), block->vectors(), block->offset_of(1));
}

}  // namespace

std::string ShaderSet::key_for(std::span<const KernelJob> jobs) {
  EntryWriter key;
  key.add(generator_digest());
  for (const auto& [stage, placement, long_steps] : jobs) {
    describe(key, *stage);
    describe(key, placement);
    key.add(long_steps);
  }
  return key.take();
}

ShaderSet ShaderSet::from_bytes(std::string_view bytes) {
  EntryReader entry(bytes);
  ShaderSet set;
  set.shaders.resize(entry.length());
  for (auto& [code, half_inputs, first_output, outputs, constant_vectors, block_bytes] : set.shaders)
    entry.read(code, half_inputs, first_output, outputs, constant_vectors, block_bytes);
  set.uses.resize(entry.length());
  for (auto& [shader, constants, steps] : set.uses) entry.read(shader, constants, steps);
  return set;
}

std::string ShaderSet::bytes() const {
  EntryWriter entry;
  entry.add(shaders.size());
  for (const auto& [code, half_inputs, first_output, outputs, constant_vectors, block_bytes] : shaders)
    entry.add(code, half_inputs, first_output, outputs, constant_vectors, block_bytes);
  entry.add(uses.size());
  for (const auto& [shader, constants, steps] : uses) entry.add(shader, constants, steps);
  return entry.take();
}

}  // namespace gltensor::compiler
