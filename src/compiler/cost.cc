#include "compiler/cost.h"

#include <algorithm>
#include <cmath>

namespace gltensor::compiler {

namespace {

struct Fragments {
  double useful;
  double shaded;  ///< With those that only fill a group up.
  double draws;
};

Fragments fragments_of(const graph::Stage& stage, const Texels& texels, CellShape cell, int group) {
  const Shape& shape = stage.output->shape;
  const int lanes = texels.output.lane_axis;
  const std::int64_t banks = lanes < 0 ? 1 : ceil_div(shape[lanes], std::int64_t{kLanes} * cell.slices);
  std::int64_t tile = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != lanes) tile *= axis == stage.blocking.planes ? ceil_div(shape[axis], cell.pixels) : shape[axis];
  }
  const auto useful = static_cast<double>(banks * tile);
  const auto is_in_block = [](const Texel& source) { return source.bytes == 0; };
  if (std::none_of(texels.sources.begin(), texels.sources.end(), is_in_block))
    return {useful, static_cast<double>(round_up(banks * tile, group)), 1};
  // Each draw is shaded in squares of four, which a group of its own takes.
  const std::int64_t last = stage.blocking.planes == shape.rank() - 1 ? ceil_div(shape[-1], cell.pixels) : shape[-1];
  const std::int64_t width = lanes == shape.rank() - 1 || (last == tile && tile > 16) ? 2 : last;
  const std::int64_t shaded = round_up(round_up(width, 2) * round_up(ceil_div(tile, width), 2), group);
  return {useful, static_cast<double>(banks * shaded), static_cast<double>(banks)};
}

/// Each source once, however often its texels are fetched.
double bytes_read(const graph::Stage& stage, const Texels& texels) {
  double bytes = 0;
  std::vector<bool> is_counted(stage.sources.size());
  for (const graph::Term* load : stage.loads()) {
    const bool is_rare = stage.loop && stage.loop->needed && (load->variables & graph::kLoopVariables) != 0;
    if (is_rare || is_counted[load->value]) continue;
    is_counted[load->value] = true;
    bytes +=
        static_cast<double>(stage.sources[load->value]->shape.elements()) / kLanes * texels.sources[load->value].bytes;
  }
  return bytes;
}

}  // namespace

Estimate estimate_of(const graph::Stage& stage, const Texels& texels, CellShape cell, bool long_steps,
                     const Costs& costs) {
  constexpr double kInstructionsPerFetch = 4;
  constexpr double kWidestTexel = 16;
  FragmentEffort effort = effort_of(stage, texels, cell, long_steps);
  if (texels.multiplies_halves) {
    // Addresses cost what they did, and each step converts its parts and adds them to the totals.
    constexpr double kShareLeft = 0.6;
    effort.step.instructions = effort.step.instructions * kShareLeft + 2 * kLanes * cell.planes();
  }
  const Fragments fragments = fragments_of(stage, texels, cell, costs.group);
  const auto all = [&](double Effort::*part) { return effort.once.*part + effort.step.*part * effort.steps; };
  const double storing_code = costs.instructions_per_texel * cell.planes();
  const double length = effort.once.instructions + effort.step.instructions + storing_code +
                        kInstructionsPerFetch * (effort.once.fetches + effort.step.fetches);
  const double instructions = all(&Effort::instructions) + storing_code + costs.instructions_per_fragment +
                              costs.instructions_per_step * std::max(effort.steps - 1, 0.0);
  const double vectors = all(&Effort::block_vectors);

  const double loads = std::max(effort.step.fetches + effort.step.block_vectors, effort.once.fetches);
  const double spilling = loads > costs.most_loads ? 4 * loads / costs.most_loads : 1;
  const double computing =
      fragments.shaded * (instructions * spilling * costs.instruction + vectors * costs.block_vector) +
      fragments.draws * vectors * costs.loaded_block_vector;
  const double fetching =
      fragments.shaded * (all(&Effort::fetches) * costs.fetch + all(&Effort::wide_fetches) * costs.wide_fetch +
                          all(&Effort::skipped_texels) * costs.skipped_texel);
  const double storing = fragments.useful * cell.planes() * texels.output.bytes * costs.stored_byte;
  const double drawing = (fragments.draws - 1) * costs.draw;
  if (costs.planes_at_once == 0) return {costs.pass + drawing + computing + fetching + storing, length};

  const double reading =
      std::min(bytes_read(stage, texels), fragments.useful * all(&Effort::fetches) * kWidestTexel) * costs.read_byte;
  // A group with no other to take turns with waits for each round of fetches.
  constexpr double kFetchesAtOnce = 8;
  const auto rounds = [&](const Effort& part) { return std::ceil(part.fetches / kFetchesAtOnce); };
  const double alone = (rounds(effort.once) + rounds(effort.step) * effort.steps) * costs.wait +
                       instructions * costs.lone_instruction + vectors * costs.lone_block_vector;
  const double waiting = alone * std::max(1.0, fragments.shaded * (cell.planes() + 1) / costs.planes_at_once);
  // These go on side by side, though never perfectly.
  double cubes = 0;
  for (const double part : {drawing, computing, fetching, reading, storing, waiting}) cubes += part * part * part;
  constexpr double kCachedInstructions = 600;
  return {costs.pass * spilling + std::max(length - kCachedInstructions, 0.0) * costs.code + std::cbrt(cubes), length};
}

}  // namespace gltensor::compiler
