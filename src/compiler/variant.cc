#include "compiler/variant.h"

#include <algorithm>
#include <cmath>

#include "compiler/byte_weights.h"

namespace gltensor::compiler {
namespace {

/// At most `wanted`, and no more than it takes for the number of cells that that gives.
CellShape fitted(CellShape wanted, const graph::Stage& stage, int most_planes) {
  const auto fit = [](std::int64_t length, int most) {
    return static_cast<int>(ceil_div(length, ceil_div(length, most)));
  };
  const graph::Blocking& blocking = stage.blocking;
  const Shape& shape = stage.output->shape;
  CellShape cell;
  if (blocking.lanes < 0 && blocking.pixels == 0) return cell;
  if (blocking.pixels > 0) wanted.pixels = blocking.pixels;
  if (blocking.planes >= 0) cell.pixels = fit(shape[blocking.planes], std::min(wanted.pixels, most_planes));
  // With one pixel the weights are nearly all that is fetched, and no two slices share those.
  if (blocking.is_dense && blocking.planes >= 0 && shape[blocking.planes] > 1) {
    cell.slices = fit(ceil_div(shape[blocking.lanes], kLanes), std::min(wanted.slices, most_planes / cell.pixels));
  }
  return cell;
}

std::optional<Method> with_block(const graph::Stage& stage, const Texels& texels, CellShape cell, bool long_steps,
                                 const Target& target) {
  const Capabilities& capabilities = target.capabilities;
  const Shape& shape = stage.output->shape;
  std::optional<WeightBlock> block =
      plan_block(stage, cell.slices, texels.multiplies_halves && !target.traits.unpacks_slowly, capabilities);
  if (!block && cell.slices > 1) return with_block(stage, texels, {cell.pixels, 1}, long_steps, target);
  if (!block || is_picture(shape, capabilities)) return std::nullopt;
  std::optional<Layout> output = atlas_layout(shape, capabilities, stage.blocking, cell);
  if (output && target.traits.shaded_square > 0 && stage.blocking.planes >= 0)
    output = aligned_to_squares(*output, target.traits.shaded_square, capabilities);
  return output ? std::optional(Method{cell, long_steps, block, output}) : std::nullopt;
}

/// What the automatic variant chooses among. Each is another program, so they are few.
std::vector<Method> candidates_for(const graph::Stage& stage, const Texels& texels, const Target& target) {
  constexpr std::array<CellShape, 4> kTextured{{{4, 2}, {4, 1}, {2, 1}, {1, 1}}};
  constexpr std::array<CellShape, 4> kWithBlock{{{4, 2}, {2, 2}, {4, 1}, {2, 1}}};
  // Draws of one fragment each are slow beyond what their weights explain.
  constexpr std::int64_t kMostLoneFragments = 16;
  const int most_planes = target.most_planes(texels.output.bytes);
  const bool long_steps = !target.traits.short_steps;
  const bool is_dense = stage.blocking.is_dense && stage.blocking.lanes >= 0;
  const bool may_use_block = is_dense && !keeps_weights_as_bytes(stage);
  std::vector<Method> methods;
  const auto add = [&](CellShape wanted, bool uses_block) {
    const CellShape cell = fitted(wanted, stage, most_planes);
    const auto is_it = [&](const Method& known) { return known.cell == cell && known.block.has_value() == uses_block; };
    if ((uses_block && !may_use_block) || std::any_of(methods.begin(), methods.end(), is_it)) return;
    if (!uses_block) {
      methods.push_back({cell, long_steps});
      if (long_steps && stage.loop && (!stage.sums_products() || target.traits.tiled)) methods.push_back({cell, false});
    } else if (const auto method = with_block(stage, texels, cell, long_steps, target); method && method->output) {
      const Layout& tiles = *method->output;
      if (tiles.columns() * tiles.rows() > 1 || tiles.tiles() <= kMostLoneFragments) {
        methods.push_back(*method);
        if (long_steps && target.traits.tiled) methods.emplace_back(*method).long_steps = false;
      }
    }
  };
  for (const CellShape cell : kTextured) add(cell, false);
  if (target.traits.tiled) add({2, 2}, false);
  for (const CellShape cell : kWithBlock) add(cell, true);
  // A layer with one slice has only pixels to share its loads.
  if (is_dense && stage.output->shape[stage.blocking.lanes] <= kLanes) {
    for (const bool uses_block : {false, true}) add({8, 1}, uses_block);
  }
  return methods;
}

Method automatic(const graph::Stage& stage, const Texels& texels, const Target& target, const Surcharge& surcharge) {
  Method best;
  double least = HUGE_VAL;
  for (Method& method : candidates_for(stage, texels, target)) {
    method.estimate = estimate_of(stage, texels, method, target);
    const double price = method.estimate.time + (surcharge ? surcharge(method) : 0);
    if (price >= least) continue;
    best = std::move(method);
    least = price;
  }
  return best;
}

}  // namespace

Method choose_method(const graph::Stage& stage, const Texels& texels, const Target& target, const Variant& variant,
                     const Surcharge& surcharge) {
  if (stage.output->as<graph::UserFilter>()) return {};
  if (variant.cell.planes() == 0 || !stage.loop) return automatic(stage, texels, target, surcharge);
  Method textured{fitted(variant.cell, stage, target.capabilities.max_outputs), variant.long_steps};
  if (!variant.uses_block) return textured;
  return with_block(stage, texels, textured.cell, variant.long_steps, target).value_or(textured);
}

Estimate estimate_of(const graph::Stage& stage, Texels texels, const Method& method, const Target& target) {
  if (stage.output->as<graph::UserFilter>()) return {};
  if (method.block) texels.sources[method.block->source()] = {method.block->lane_axis(), 0};
  const bool has_cells = !is_picture(stage.output->shape, target.capabilities);
  Costs costs = target.traits.costs;
  if (method.block && texels.multiplies_halves) {
    // One load brings two vectors, or else each lane has to be converted.
    costs.block_vector =
        method.block->holds_halves() ? costs.block_vector / 2 : costs.block_vector + kLanes * costs.instruction;
  }
  return estimate_of(stage, texels, has_cells ? method.cell : CellShape{}, method.long_steps, costs);
}

}  // namespace gltensor::compiler
