#include "compiler/variant.h"

#include <algorithm>

namespace gltensor::compiler {
namespace {

constexpr std::int64_t kLongLoop = 128;

/// At most `wanted`, and no more than it takes for the number of cells that that gives.
CellShape fitted(CellShape wanted, const graph::Stage& stage, int most_planes) {
  const auto fit = [](std::int64_t length, int most) {
    return static_cast<int>(ceil_div(length, ceil_div(length, most)));
  };
  const graph::Blocking& blocking = stage.blocking;
  const Shape& shape = stage.output->shape;
  CellShape cell;
  if (blocking.lanes < 0) return cell;
  if (blocking.planes >= 0) cell.pixels = fit(shape[blocking.planes], std::min(wanted.pixels, most_planes));
  if (blocking.is_dense) {
    cell.slices = fit(ceil_div(shape[blocking.lanes], kLanes), std::min(wanted.slices, most_planes / cell.pixels));
  }
  return cell;
}

std::optional<Method> with_block(const graph::Stage& stage, CellShape cell, bool long_steps,
                                 const Capabilities& capabilities) {
  const Shape& shape = stage.output->shape;
  std::optional<WeightBlock> block = plan_block(stage, cell.slices, capabilities);
  if (!block && cell.slices > 1) return with_block(stage, {cell.pixels, 1}, long_steps, capabilities);
  if (!block || is_picture(shape, capabilities)) return std::nullopt;
  const std::optional<Layout> output = atlas_layout(shape, capabilities, stage.blocking, cell);
  return output ? std::optional(Method{cell, long_steps, block, output}) : std::nullopt;
}

Method automatic(const graph::Stage& stage, const graph::Sizes& loops, bool half, const Capabilities& capabilities,
                 const DriverTraits& traits) {
  const Shape& shape = stage.output->shape;
  const int most_planes = std::min(traits.fast_outputs, capabilities.max_outputs);
  const std::int64_t fragments = shape.elements() / kLanes / most_planes;  // with the largest cell
  const bool long_steps = !traits.short_steps;
  if (stage.blocking.is_dense && stage.blocking.lanes >= 0) {
    const std::int64_t pixels = shape.elements() / shape[stage.blocking.lanes];
    const std::int64_t depth = product_of(loops);
    // Neighbours in a window share inputs as well. Elsewhere a small layer does better with more fragments.
    const bool has_window = loops.size() > 1 && loops.back() > 1;
    CellShape cell{has_window || fragments / 4 >= traits.busy_fragments ? 4 : 2, 2};
    // Two slices are worth a pixel if they make the layer one draw.
    if (ceil_div(shape[stage.blocking.lanes], kLanes) == 2)
      cell.pixels = std::min(cell.pixels, std::max(most_planes / 2, 1));
    cell = fitted(cell, stage, most_planes);
    // A texel of floats takes about three times as long to fetch as one of halves.
    const std::int64_t bank_work = pixels * depth * kLanes * cell.slices * (half ? 1 : 3);
    // A few fragments with a long loop spend it waiting for texels, so they too are worth a draw for each bank.
    const bool waits =
        fragments < traits.busy_fragments && depth >= kLongLoop && bank_work >= traits.least_bank_work / 8;
    if (bank_work >= traits.least_bank_work || waits) {
      if (const auto method = with_block(stage, cell, long_steps, capabilities)) return *method;
    }
  }
  return {fitted({4, fragments >= traits.busy_fragments ? 2 : 1}, stage, most_planes), long_steps};
}

}  // namespace

Method choose_method(const graph::Stage& stage, const Variant& variant, bool half, const Target& target) {
  const auto& [capabilities, traits] = target;
  if (!stage.loop) return {};
  if (variant.cell.planes() == 0) return automatic(stage, stage.loop->extents, half, capabilities, traits);
  Method textured{fitted(variant.cell, stage, capabilities.max_outputs), variant.long_steps};
  if (!variant.uses_block) return textured;
  return with_block(stage, textured.cell, variant.long_steps, capabilities).value_or(textured);
}

}  // namespace gltensor::compiler
