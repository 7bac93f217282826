#include "compiler/general.h"

#include <algorithm>
#include <bit>

#include "compiler/shader_writer.h"
#include "compiler/sharing.h"
#include "core/integers.h"
#include "graph/record.h"
#include "shaders.h"

namespace gltensor::compiler {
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

/// The loop that runs along the lanes of a source, or -1.
int loop_along_lanes(const graph::Stage& stage, const Placement& placement) {
  std::uint32_t variables = 0;
  for (const graph::Term* load : stage.loads()) {
    const int lane_axis = placement.sources[load->value].lane_axis;
    if (lane_axis >= 0) variables |= stage.formula.stepping_variables(load->operands[lane_axis]);
  }
  variables &= graph::kLoopVariables;
  return variables == 0 ? -1 : std::countr_zero(variables) - kFirstCounter;
}

/// A longer step has more fetches in flight and less arithmetic on addresses, but takes longer to compile.
std::int64_t most_unrolling(const graph::Stage& stage, const graph::Stage::Loop& loop, int planes, bool long_steps) {
  constexpr std::int64_t kPlainProduct = 24;
  constexpr std::int64_t kLongestRow = 7;
  const std::int64_t work = work_of(stage.formula, loop.body) + 1;
  if (planes == 1 || work > kPlainProduct) return std::min<std::int64_t>((long_steps ? 192 : 96) / (planes * work), 16);
  // Pixels share their inputs only within a step, so that takes a whole row of the window.
  const std::int64_t row = loop.extents.size() > 1 && loop.extents.back() <= kLongestRow ? loop.extents.back() : 1;
  const std::int64_t multiply_adds = long_steps ? 512 : 160;
  return std::max(multiply_adds / kLanes / planes, row * std::min<std::int64_t>(loop.extents[0], kLanes));
}

/// The unroll factors: how many iterations of each loop one step of the shader's loop takes.
Sizes choose_unrolling(const graph::Stage& stage, const graph::Stage::Loop& loop, const Placement& placement,
                       bool long_steps) {
  const std::int64_t most = most_unrolling(stage, loop, placement.output.planes(), long_steps);
  Sizes unroll_factors(loop.extents.size(), 1);
  const auto grow = [&](int i, std::int64_t to) {
    if (product_of(unroll_factors) / unroll_factors[i] * to <= most) unroll_factors[i] = to;
    return unroll_factors[i] == to;
  };
  // A loop along a source's lanes takes a whole texel at each step, so that it is fetched once.
  const int along_lanes = loop_along_lanes(stage, placement);
  if (along_lanes >= 0 && most > 1)
    unroll_factors[along_lanes] = std::min<std::int64_t>(kLanes, loop.extents[along_lanes]);
  // The addresses of a loop that is taken whole need no division.
  int open = count_of(unroll_factors) - 1;
  while (open >= 0 && grow(open, loop.extents[open])) --open;
  if (open < 0 || !long_steps) return unroll_factors;
  // Longer ones were no faster, and divide fewer layers' channels, which then share fewer programs.
  constexpr std::int64_t kLongestRun = 8;
  while (loop.extents[open] % (unroll_factors[open] * 2) == 0 && unroll_factors[open] < kLongestRun &&
         grow(open, unroll_factors[open] * 2)) {
  }
  return unroll_factors;
}

class LoopWriter {
 public:
  LoopWriter(const graph::Stage& stage, const graph::Stage::Loop& loop, const Placement& placement,
             ShaderWriter& writer, bool long_steps)
      : formula_(stage.formula),
        loop_(loop),
        writer_(writer),
        kind_(graph::kind_of(loop_.type)),
        // An int64 that is left by now fits one word.
        nothing_(graph::identity_of(writer.builder(), loop.combine,
                                    loop.type == DataType::int64 ? DataType::int32 : loop.type)),
        unroll_factors_(choose_unrolling(stage, loop, placement, long_steps)) {
    for (std::size_t i = 0; i < unroll_factors_.size(); ++i)
      blocks_.push_back(ceil_div(loop_.extents[i], unroll_factors_[i]));
  }

  /// Fills the loop's tags, and returns the totals.
  Cell write(Tags& tags) {
    const std::int64_t steps = product_of(blocks_);
    const Expr step = writer_.variable("step", steps);
    const bool has_products = loop_.combine == Op::add && formula_[loop_.body].op == Op::multiply;
    if (steps == 1 && !has_products) return combined({}, step);

    Cell sums = writer_.for_cell(
        kind_, [&](const auto& /*at*/, int plane, int lane) { return writer_.accumulator(kind_, plane, lane); });
    std::string& setup = tags["SETUP"];
    for (std::size_t plane = 0; plane < sums.size(); ++plane) {
      setup += text("{0} sum{1} = {0}({2});\n", vector_type(kind_), plane, writer_.name_of(nothing_));
    }
    const std::string body = has_products ? add_products(step, setup) : combine(sums, step, setup);
    tags[steps == 1 ? "SETUP" : "STEP"] += body;
    if (steps == 1) return sums;
    // A driver that knows the count unrolls the loop further, and is then several times slower to compile and to run.
    tags["STEPS"] = writer_.name_of(writer_.builder().parameter(steps));
    return sums;
  }

 private:
  /// A term of the body in each iteration of a step, or the loop's identity in an iteration past its end.
  std::vector<Cell> in_each_iteration(graph::TermId term, Expr step) {
    graph::Builder& builder = writer_.builder();
    const Exprs block = unflatten(step, blocks_);
    std::vector<Cell> values;
    for (std::int64_t iteration = 0; iteration < product_of(unroll_factors_); ++iteration) {
      Exprs counters = unflatten(builder.integer(iteration), unroll_factors_);
      Expr inside = builder.literal(graph::Kind::boolean, 1);
      for (std::size_t i = 0; i < counters.size(); ++i) {
        counters[i] = block[i] * unroll_factors_[i] + counters[i];
        inside = inside && counters[i] < loop_.extents[i];
      }
      values.push_back(writer_.for_cell(kind_, [&](ShaderWriter::Bindings bindings, int /*plane*/, int /*lane*/) {
        std::copy(counters.begin(), counters.end(), bindings.begin() + kFirstCounter);
        const Expr value = writer_.lower(term, bindings);
        return inside.known() == 1 ? value : select(inside, value, nothing_);
      }));
    }
    return values;
  }

  /// `sums` after all the iterations of one step. With none, the first iteration starts them.
  Cell combined(Cell sums, Expr step) {
    for (const Cell& values : in_each_iteration(loop_.body, step)) {
      sums = writer_.for_cell(kind_, [&](const auto& /*at*/, int plane, int lane) {
        return sums.empty() ? values[plane][lane] : call(loop_.combine, sums[plane][lane], values[plane][lane]);
      });
    }
    return sums;
  }

  /// These two return a step's statements, and add to `setup` those that do not depend on it.
  std::string combine(const Cell& sums, Expr step, std::string& setup) {
    const Cell next = combined(sums, step);
    setup += writer_.statements(lanes_of(next), step);
    std::string code = writer_.statements(lanes_of(next));
    for (std::size_t plane = 0; plane < next.size(); ++plane) {
      code += text("sum{} = {};\n", plane, writer_.vector_of(next[plane]));
    }
    return code;
  }

  // Products are most of a network's shader text. As vectors they are a fifth as long, and quicker to write and
  // compile.
  std::string add_products(Expr step, std::string& setup) {
    const std::vector<Cell> left = in_each_iteration(formula_[loop_.body].operands[0], step);
    const std::vector<Cell> right = in_each_iteration(formula_[loop_.body].operands[1], step);
    std::vector<Exprs> factors;
    for (std::size_t iteration = 0; iteration < left.size(); ++iteration) {
      Exprs& both = factors.emplace_back(lanes_of(left[iteration]));
      for (const Expr& factor : lanes_of(right[iteration])) both.push_back(factor);
      if (!step.known()) setup += writer_.statements(both, step);
    }
    std::string code;
    for (std::size_t iteration = 0; iteration < left.size(); ++iteration) {
      code += writer_.statements(factors[iteration]);
      for (std::size_t plane = 0; plane < left[iteration].size(); ++plane) {
        const std::string first = writer_.vector_of(left[iteration][plane], true);
        code += text("sum{} += {} * {};\n", plane, first, writer_.vector_of(right[iteration][plane], true));
      }
    }
    return code;
  }

  const graph::Formula& formula_;
  const graph::Stage::Loop& loop_;
  ShaderWriter& writer_;
  graph::Kind kind_;
  Expr nothing_;
  Sizes unroll_factors_;
  Sizes blocks_;
};

}  // namespace

Kernel general_kernel(const graph::Stage& stage, const Placement& placement, bool long_steps,
                      const DriverTraits& traits) {
  ShaderWriter writer(stage, placement);
  Tags tags{{"SETUP", ""}, {"STEPS", ""}, {"STEP", ""}};
  const Cell totals = stage.loop ? LoopWriter(stage, *stage.loop, placement, writer, long_steps).write(tags) : Cell{};
  tags.emplace("LOOPS", tags["STEPS"].empty() ? "0" : "1");
  tags["STORE"] = writer.store(totals);
  Kernel kernel = writer.finish(shaders::kGeneral, std::move(tags));

  const Layout& layout = placement.output;
  std::int64_t work = work_of(stage.formula, stage.result) + 1;
  if (stage.loop)
    work += product_of(stage.loop->extents) * std::max<std::int64_t>(work_of(stage.formula, stage.loop->body) / 2, 1);
  work *= std::int64_t{kLanes} * layout.planes();
  if (placement.block) {
    for (std::int64_t bank = 0; bank < layout.tiles(); ++bank) {
      cover_tiles(kernel.launches, layout, bank, bank + 1, work, traits.work_per_submission,
                  placement.block->offset_of(bank));
    }
  } else {
    // Unused tiles are drawn too, since a page is then one draw.
    const std::int64_t tiles = std::int64_t{layout.across} * layout.down * layout.pages;
    cover_tiles(kernel.launches, layout, 0, tiles, work, traits.work_per_submission);
  }
  return kernel;
}

}  // namespace gltensor::compiler
