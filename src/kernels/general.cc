#include "kernels/general.h"

#include <algorithm>

#include "core/integers.h"
#include "graph/record.h"
#include "kernels/shader_writer.h"
#include "shaders.h"

namespace gltensor::kernels {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Op;
using graph::Sizes;
using Cell = ShaderWriter::Cell;

constexpr int kFirstCounter = graph::Reduce::kFirstLoopVariable;

/// The arithmetic and the loads of a term, in additions.
std::int64_t work_of(const graph::Formula& formula, graph::TermId root) {
  const std::vector<graph::TermId> terms = formula.reachable({root});
  return static_cast<std::int64_t>(formula.cost(root)) +
         std::count_if(terms.begin(), terms.end(), [&](graph::TermId id) { return formula[id].op == Op::load; });
}

/// How many turns of each loop one step of the shader's loop takes.
Sizes choose_unrolling(const graph::Stage& stage, const Placement& placement, bool unrolled) {
  // In additions for one lane. A longer step saves little, and costs compile time.
  const std::int64_t most_work = unrolled ? 512 : 96;
  const graph::Stage::Loop& loop = *stage.loop;
  const std::int64_t most = most_work / (placement.output.planes * (work_of(stage.formula, loop.body) + 1));
  Sizes turns(loop.extents.size(), 1);
  if (product_of(loop.extents) <= std::min<std::int64_t>(most, 16)) return loop.extents;

  // A loop along a source's lanes takes a whole texel at each step, so that it is fetched once.
  std::uint32_t along_lanes = 0;
  for (const graph::TermId id : stage.formula.reachable({loop.body})) {
    const graph::Term& term = stage.formula[id];
    const int lane_axis = term.op == Op::load ? placement.sources[term.value].lane_axis : -1;
    if (lane_axis >= 0) along_lanes |= stepping_variables(stage.formula, term.operands[lane_axis]);
  }
  for (std::size_t i = 0; i < turns.size() && product_of(turns) == 1; ++i) {
    if ((along_lanes >> (kFirstCounter + i) & 1) && most > 1)
      turns[i] =
          std::min<std::int64_t>(unrolled && most >= 16 && loop.extents[i] % 16 == 0 ? 16 : kLanes, loop.extents[i]);
  }
  // So does a short inner loop, such as a window's row, whose addresses then need no division.
  if (product_of(turns) == 1 && loop.extents.back() <= std::min<std::int64_t>(most, 7))
    turns.back() = loop.extents.back();
  return turns;
}

class LoopWriter {
 public:
  LoopWriter(const graph::Stage& stage, const Placement& placement, ShaderWriter& writer, bool unrolled)
      : loop_(*stage.loop),
        writer_(writer),
        kind_(graph::kind_of(loop_.type)),
        turns_(choose_unrolling(stage, placement, unrolled)) {
    for (std::size_t i = 0; i < turns_.size(); ++i) blocks_.push_back(ceil_div(loop_.extents[i], turns_[i]));
  }

  /// Fills the loop's tags, and returns the totals.
  Cell write(Tags& tags) {
    const std::int64_t steps = product_of(blocks_);
    const Expr step = writer_.variable("step", steps);
    if (steps == 1) return advance({}, step);

    const Expr start = graph::identity_of(writer_.builder(), loop_.combine, loop_.type);
    Cell sums = writer_.for_cell(
        kind_, [&](const auto& /*at*/, int plane, int lane) { return writer_.accumulator(kind_, plane, lane); });
    const Cell next = advance(sums, step);
    tags["STEPS"] = text("{}", steps);
    tags["SETUP"] = writer_.statements(lanes_of(next), step);
    tags["STEP"] = writer_.statements(lanes_of(next));
    for (std::size_t plane = 0; plane < sums.size(); ++plane) {
      tags["SETUP"] += text("{0} sum{1} = {0}({2});\n", vector_type(kind_), plane, writer_.name_of(start));
      tags["STEP"] += text("sum{} = {};\n", plane, writer_.vector_of(next[plane]));
    }
    return sums;
  }

 private:
  /// `sums` after all the turns of one step. With none, the first turn starts them.
  Cell advance(Cell sums, Expr step) {
    graph::Builder& builder = writer_.builder();
    const Exprs block = unflatten(step, blocks_);
    const Expr nothing = graph::identity_of(builder, loop_.combine, loop_.type);
    for (std::int64_t turn = 0; turn < product_of(turns_); ++turn) {
      Exprs counters = unflatten(builder.integer(turn), turns_);
      Expr inside = builder.literal(graph::Kind::boolean, 1);
      for (std::size_t i = 0; i < counters.size(); ++i) {
        counters[i] = block[i] * turns_[i] + counters[i];
        inside = inside && counters[i] < loop_.extents[i];
      }
      sums = writer_.for_cell(kind_, [&](ShaderWriter::Bindings bindings, int plane, int lane) {
        std::copy(counters.begin(), counters.end(), bindings.begin() + kFirstCounter);
        const Expr value = select(inside, writer_.lower(loop_.body, bindings), nothing);
        return sums.empty() ? value : call(loop_.combine, sums[plane][lane], value);
      });
    }
    return sums;
  }

  const graph::Stage::Loop& loop_;
  ShaderWriter& writer_;
  graph::Kind kind_;
  Sizes turns_;
  Sizes blocks_;
};

}  // namespace

int general_planes(const graph::Stage& stage, const Capabilities& capabilities, const gl::DriverTraits& traits,
                   const Variant& variant) {
  if (stage.blocking.planes < 0) return 1;
  const std::int64_t length = stage.output->shape[stage.blocking.planes];
  if (variant.weights != Variant::Weights::texture) {
    return stage.blocking.planes_pay ? static_cast<int>(std::min<std::int64_t>(traits.fast_outputs, length / 2)) : 1;
  }
  // No more than it takes for that number of cells.
  return static_cast<int>(ceil_div(length, ceil_div(length, std::min(variant.planes, capabilities.max_outputs))));
}

Kernel general_kernel(const graph::Stage& stage, const Placement& placement, const gl::DriverTraits& traits,
                      const Variant& variant) {
  ShaderWriter writer(stage, placement);
  Tags tags{{"SETUP", ""}, {"STEPS", "0"}, {"STEP", ""}};
  const Cell totals = stage.loop ? LoopWriter(stage, placement, writer, variant.unrolled).write(tags) : Cell{};
  tags["STORE"] = writer.store(totals);
  Kernel kernel = writer.finish(shaders::kGeneral, std::move(tags));

  const Layout& layout = placement.output;
  std::int64_t work = work_of(stage.formula, stage.result) + 1;
  if (stage.loop)
    work += product_of(stage.loop->extents) * std::max<std::int64_t>(work_of(stage.formula, stage.loop->body) / 2, 1);
  // Unused tiles are drawn too, since a page is then one draw.
  const std::int64_t tiles = std::int64_t{layout.across} * layout.down * layout.pages;
  cover_tiles(kernel, layout, 0, tiles, work * kLanes * layout.planes, traits.work_per_submission);
  return kernel;
}

}  // namespace gltensor::kernels
