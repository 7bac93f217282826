#include "compiler/general.h"

#include <algorithm>

#include "compiler/shader_writer.h"
#include "compiler/unrolling.h"
#include "core/format.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Sizes;
using Cell = ShaderWriter::Cell;
/// A cell for each member of the accumulator.
using Cells = std::vector<Cell>;

std::vector<int> lane_axes_of(const Placement& placement) {
  std::vector<int> axes;
  axes.reserve(placement.sources.size());
  for (const Layout& source : placement.sources) axes.push_back(source.lane_axis);
  return axes;
}

class LoopWriter {
 public:
  LoopWriter(const graph::Stage& stage, const graph::Stage::Loop& loop, const Placement& placement,
             ShaderWriter& writer, bool long_steps)
      : stage_(stage),
        loop_(loop),
        writer_(writer),
        statements_(writer.statements()),
        multiplies_halves_(placement.multiplies_halves),
        kind_(graph::kind_of(loop_.type)),
        // An int64 that is left by now fits one word.
        empty_(loop.combine.empty(writer.builder(), loop.type == DataType::int64 ? DataType::int32 : loop.type)),
        unroll_factors_(choose_unrolling(stage, lane_axes_of(placement), placement.output.planes(), long_steps)),
        // The planes that differ only in what they make of a tuple's members have the same totals.
        planes_(stage.loops_alike_along(placement.output.plane_axis) ? placement.output.cell.slices
                                                                     : placement.output.planes()) {
    for (std::size_t i = 0; i < unroll_factors_.size(); ++i)
      blocks_.push_back(ceil_div(loop_.extents[i], unroll_factors_[i]));
  }

  /// None for a loop that is written out, or rare.
  [[nodiscard]] std::int64_t steps() const {
    return loop_.needed || product_of(blocks_) == 1 ? 0 : product_of(blocks_);
  }

  /// Fills the loop's tags, and returns the totals.
  Cells write(ShaderTags& tags) {
    const std::int64_t steps = product_of(blocks_);
    step_ = writer_.variable("step", steps);
    if (steps == 1 && !stage_.sums_products()) return combined({});

    Cells sums;
    std::string& setup = tags["SETUP"];
    if (steps > 1) tags["STEPS"] = count_steps(steps, setup);
    for (int member = 0; member < count_of(empty_); ++member) {
      sums.push_back(writer_.for_cell(kind_, [&](const auto& /*at*/, int plane, int lane) {
        return statements_.accumulator(kind_, number_of(member, plane), lane);
      }));
      for (int plane = 0; plane < planes_; ++plane) {
        setup += text("{0} sum{1} = {0}({2});\n", vector_type(kind_), number_of(member, plane),
                      statements_.plain_name_of(empty_[member]));
      }
    }
    std::optional<Statements::Scope> scope;
    if (loop_.needed) scope.emplace(statements_);
    const std::string body = stage_.sums_products() ? add_products(setup) : combine(sums, setup);
    tags[steps == 1 ? "SETUP" : "STEP"] += body;
    return sums;
  }

 private:
  [[nodiscard]] int number_of(int member, int plane) const { return member * planes_ + plane % planes_; }

  /// A driver that knows the count unrolls the loop further, and is then several times slower to compile and to run.
  std::string count_steps(std::int64_t steps, std::string& setup) {
    graph::Builder& builder = writer_.builder();
    Expr count = builder.parameter(steps);
    if (loop_.needed) {
      const Cell needs = writer_.for_cell(graph::Kind::boolean, [&](const auto& at, int /*plane*/, int /*lane*/) {
        return writer_.lower(*loop_.needed, at);
      });
      Expr any = builder.literal(graph::Kind::boolean, 0);
      for (const Lanes& plane : needs) {
        statements_.vector(plane);
        for (const Expr& lane : plane) any = any || lane;
      }
      count = select(any, count, 0);
    }
    std::string name = statements_.scalar(count);
    setup += statements_.take();
    return name;
  }

  /// A term of the body in each iteration of a step, or `empty` in an iteration past the loop's end.
  std::vector<Cell> in_each_iteration(graph::TermId term, Expr empty) {
    graph::Builder& builder = writer_.builder();
    const Exprs block = unflatten(step_, blocks_);
    std::vector<Cell> values;
    for (std::int64_t iteration = 0; iteration < product_of(unroll_factors_); ++iteration) {
      Exprs counters = unflatten(builder.integer(iteration), unroll_factors_);
      Expr inside = builder.literal(graph::Kind::boolean, 1);
      for (std::size_t i = 0; i < counters.size(); ++i) {
        counters[i] = block[i] * unroll_factors_[i] + counters[i];
        inside = inside && counters[i] < loop_.extents[i];
      }
      values.push_back(writer_.for_cell(kind_, [&](ShaderWriter::Bindings bindings, int /*plane*/, int /*lane*/) {
        std::copy(counters.begin(), counters.end(), bindings.begin() + graph::Reduce::kFirstLoopVariable);
        const Expr value = writer_.lower(term, bindings);
        return inside.known() == 1 ? value : select(inside, value, empty);
      }));
    }
    return values;
  }

  /// `sums` after all the iterations of one step. With none, the iterations alone.
  Cells combined(const Cells& sums) {
    std::vector<std::vector<Cell>> members;
    for (std::size_t i = 0; i < empty_.size(); ++i) {
      members.push_back(in_each_iteration(loop_.bodies[i], empty_[i]));
      if (!sums.empty()) members[i].insert(members[i].begin(), sums[i]);
    }
    Cells totals(members.size(), members[0][0]);
    writer_.for_cell(kind_, [&](const auto& /*at*/, int plane, int lane) {
      std::vector<graph::State> states(members[0].size());
      for (const std::vector<Cell>& member : members) {
        for (std::size_t i = 0; i < states.size(); ++i) states[i].push_back(member[i][plane][lane]);
      }
      const graph::State total = loop_.combine.merge(states);
      for (std::size_t i = 0; i < total.size(); ++i) totals[i][plane][lane] = total[i];
      return total[0];
    });
    return totals;
  }

  /// A loop that is rare keeps all its work to itself, and any other leaves to `setup` what its steps have in common.
  void hoist(const std::vector<Cell>& cells, std::string& setup) {
    if (step_.known() || loop_.needed) return;
    for (const Cell& cell : cells) {
      for (const Lanes& plane : cell) statements_.declare_apart_from(plane, step_);
    }
    setup += statements_.take();
  }

  /// These two return a step's statements.
  std::string combine(const Cells& sums, std::string& setup) {
    const Cells next = combined(sums);
    hoist(next, setup);
    // Each member is made from the old values of all.
    std::string made;
    std::string kept;
    for (int member = 0; member < count_of(next); ++member) {
      for (int plane = 0; plane < planes_; ++plane) {
        const int number = number_of(member, plane);
        made += text("{} next{} = {};\n", vector_type(kind_), number, statements_.vector(next[member][plane]));
        kept += text("sum{0} = next{0};\n", number);
      }
    }
    return statements_.take() + made + kept;
  }

  // Products are most of a network's shader text. As vectors they are a fifth as long, and quicker to write and
  // compile.
  std::string add_products(std::string& setup) {
    const std::vector<graph::TermId>& factors = stage_.formula[loop_.bodies[0]].operands;
    const std::vector<Cell> left = in_each_iteration(factors[0], empty_[0]);
    const std::vector<Cell> right = in_each_iteration(factors[1], empty_[0]);
    hoist(left, setup);
    hoist(right, setup);
    const auto operand = [&](const Cell& cell, int plane) {
      const Lanes lanes = writer_.filled(cell, plane);
      return multiplies_halves_ ? statements_.half_operand(lanes) : statements_.vector_or_scalar(lanes);
    };
    // Each sum of halves has a rounding for each product, so they are short.
    constexpr std::int64_t kLongestPart = 16;
    const std::int64_t run = ceil_div(std::ssize(left), ceil_div(std::ssize(left), kLongestPart));
    std::string code;
    for (std::int64_t iteration = 0; iteration < std::ssize(left); ++iteration) {
      for (int plane = 0; plane < planes_; ++plane) {
        const std::string first = operand(left[iteration], plane);
        const std::string product = text("{} * {}", first, operand(right[iteration], plane));
        code += statements_.take();
        if (!multiplies_halves_) {
          code += text("sum{} += {};\n", plane, product);
          continue;
        }
        code += iteration % run == 0
                    ? text("{}part{} = vec4({});\n", iteration == 0 ? "mediump vec4 " : "", plane, product)
                    : text("part{} += {};\n", plane, product);
        if ((iteration + 1) % run == 0 || iteration + 1 == std::ssize(left))
          code += text("sum{0} += part{0};\n", plane);
      }
    }
    return code;
  }

  const graph::Stage& stage_;
  const graph::Stage::Loop& loop_;
  ShaderWriter& writer_;
  Statements& statements_;
  bool multiplies_halves_;
  graph::Kind kind_;
  graph::State empty_;
  Sizes unroll_factors_;
  int planes_;
  Sizes blocks_;
  Expr step_;
};

}  // namespace

Kernel general_kernel(const graph::Stage& stage, const Placement& placement, bool long_steps) {
  ShaderWriter writer(stage, placement);
  ShaderTags tags{{"SETUP", ""}, {"STEPS", ""}, {"STEP", ""}};
  std::optional<LoopWriter> loop;
  if (stage.loop) loop.emplace(stage, *stage.loop, placement, writer, long_steps);
  const Cells totals = loop ? loop->write(tags) : Cells{};
  tags.emplace("LOOPS", tags["STEPS"].empty() ? "0" : "1");
  tags["STORE"] = writer.store(totals);
  Kernel kernel = writer.finish(std::move(tags));
  kernel.steps = loop ? loop->steps() : 0;
  return kernel;
}

std::vector<Launch> launches_for(const graph::Stage& stage, const Placement& placement, const DriverTraits& traits) {
  std::vector<Launch> launches;
  const Layout& layout = placement.output;
  std::int64_t work = work_of_result(stage);
  if (stage.loop)
    work += product_of(stage.loop->extents) * std::max<std::int64_t>((work_of_iteration(stage) - 1) / 2, 1);
  work *= std::int64_t{kLanes} * layout.planes();
  if (placement.block) {
    for (std::int64_t bank = 0; bank < layout.tiles(); ++bank) {
      cover_tiles(launches, layout, bank, bank + 1, work, traits.work_per_submission, placement.block->offset_of(bank));
    }
  } else {
    // Unused tiles are drawn too, since a page is then one draw.
    const std::int64_t tiles = std::int64_t{layout.across} * layout.down * layout.pages;
    cover_tiles(launches, layout, 0, tiles, work, traits.work_per_submission);
  }
  return launches;
}

}  // namespace gltensor::compiler
