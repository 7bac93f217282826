#include "compiler/shader_writer.h"

#include <algorithm>

#include "compiler/sharing.h"
#include "core/format.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Kind;
using graph::Op;
using graph::Term;

/// NVIDIA's driver (580) fetches zeros at a small constant minus the fragment's position, as a flip's address is. A
/// maximum, which changes nothing, hides that form from it.
Expr guarded(Expr coordinate) {
  const Term& term = coordinate.term();
  const auto is_negative = [](std::int64_t factor) { return factor < 0; };
  if (term.op != Op::linear || !std::all_of(term.factors.begin(), term.factors.end(), is_negative)) return coordinate;
  const graph::Range range = term.range;
  return coordinate.builder->leaf(Op::maximum, Kind::integer, 0, {coordinate, coordinate.builder->integer(0)}, range);
}

/// Not simplified, so that it reads alike wherever a tensor is.
Expr moved(Expr coordinate, int distance) {
  const graph::Range range{coordinate.range().low + distance, coordinate.range().high + distance};
  return coordinate.builder->leaf(Op::add, Kind::integer, 0, {coordinate, coordinate.builder->integer(distance)},
                                  range);
}

bool is_read_in_loop_alone(const graph::Stage& stage, int source) {
  const std::vector<const Term*> loads = stage.loads();
  return is_floating(stage.sources[source]->type) && std::none_of(loads.begin(), loads.end(), [&](const Term* load) {
           return load->value == source && (load->variables & graph::kLoopVariables) == 0;
         });
}

bool is_byte(DataType type) { return size_of(type) == 1; }

}  // namespace

ShaderWriter::ShaderWriter(const graph::Stage& stage, const Placement& placement)
    : stage_(stage),
      placement_(placement),
      arithmetic_(stage.blocking.planes >= 0 ? Arithmetic::regular : Arithmetic::simplified),
      statements_(
          builder_, [&stage] { return stage.name(); },
          [this](int source, const std::vector<std::string>& at) { return spell_fetch(source, at); }) {
  for (int i = 0; placement.multiplies_halves && i < count_of(stage.sources); ++i) {
    if (is_read_in_loop_alone(stage, i)) statements_.take_as_halves(i);
  }
  const Extent extent = placement.output.extent();
  const Expr x = variable("texel.x", extent.width);
  const Expr y = variable("texel.y", extent.height);
  const Layout& layout = placement.output;
  const Exprs cell = layout.cell_at(x, y, variable("page", layout.pages), arithmetic_);
  for (int plane = 0; plane < layout.planes(); ++plane) {
    auto& elements = elements_.emplace_back();
    for (int lane = 0; lane < (layout.lane_axis < 0 ? 1 : kLanes); ++lane) {
      const Exprs at = layout.element_of(cell, plane, lane);
      const auto is_inside = [](const Expr& coordinate, std::int64_t size) { return coordinate.range().low < size; };
      if (std::equal(at.begin(), at.end(), layout.shape.begin(), is_inside)) {
        std::copy(at.begin(), at.end(), elements[lane].emplace().begin());
      }
    }
  }
}

bool ShaderWriter::is_in_block(std::int64_t source) const {
  return placement_.block && placement_.block->source() == source;
}

Exprs ShaderWriter::texel_of(int source, const Exprs& at) {
  const Layout& layout = placement_.sources[source];
  if (placement_.block && is_in_block(source)) {
    const Expr index = placement_.block->index_of(at);
    return placement_.block->holds_halves() ? Exprs{quotient(index, 2), remainder(index, 2)} : Exprs{index};
  }
  const Layout::Address address = layout.address(builder_, at, arithmetic_);
  Exprs texel{guarded(address.x), guarded(address.y)};
  if (layout.corner) texel = {moved(texel[0], layout.corner->x), moved(texel[1], layout.corner->y)};
  if (layout.extent().layers > 1 || layout.corner) texel.push_back(guarded(address.layer + layout.first_layer()));
  return texel;
}

Expr ShaderWriter::fetch(int source, const Exprs& at) {
  const DataType type = stage_.sources[source]->type;
  const Kind kind = is_floating(type) ? Kind::floating : Kind::integer;
  const int lane_axis = placement_.sources[source].lane_axis;
  Instance key{source};
  for (int axis = 0; axis < count_of(at); ++axis)
    key[axis + 1] = (axis == lane_axis ? quotient(at[axis], kLanes) : at[axis]).id;
  Expr& texel = texels_[key];
  if (!texel.builder) texel = builder_.leaf(Op::fetch, kind, source, texel_of(source, at));
  const Expr lane = lane_axis < 0 ? builder_.integer(0) : remainder(at[lane_axis], kLanes);
  const Expr value = builder_.leaf(Op::lane, kind, 0, {texel, lane});
  return type == DataType::int8 || type == DataType::boolean ? graph::as_type(value, type) : value;
}

std::string ShaderWriter::spell_fetch(int source, const std::vector<std::string>& at) const {
  if (is_in_block(source))
    return at.size() == 1 ? text("weights[{}]", at[0]) : text("gt_half_weights(weights[{}], {})", at[0], at[1]);
  const int input = placement_.block && placement_.block->source() < source ? source - 1 : source;
  const std::string load = text("LOAD_{}(ivec{}({}))", input, at.size(), join(at));
  return is_byte(stage_.sources[source]->type) ? text("gt_to_bytes({})", load) : load;
}

Lanes ShaderWriter::filled(const Cell& cell, int plane) {
  Lanes lanes = cell[plane];
  const Term first = lanes[0].term();
  const bool is_texel = first.op == Op::lane && lanes[1].term().op == Op::lane && lanes[1].id != lanes[0].id;
  for (int lane = 1; lane < kLanes; ++lane) {
    if (elements_[plane][lane]) continue;
    lanes[lane] =
        is_texel ? builder_.leaf(Op::lane, first.kind, 0, {Expr{&builder_, first.operands[0]}, builder_.integer(lane)})
                 : lanes[0];
  }
  return lanes;
}

graph::TermId ShaderWriter::number_of(const graph::State& totals) {
  std::vector<graph::TermId> members;
  members.reserve(totals.size());
  for (const Expr& member : totals) members.push_back(member.id);
  return states_.try_emplace(std::move(members), count_of(states_)).first->second;
}

Expr ShaderWriter::lower(graph::TermId id, const Bindings& bindings, const graph::State& totals) {
  const Term& term = stage_.formula[id];
  if (term.op == Op::variable) return bindings[term.value];
  if (term.op == Op::accumulator) return totals[term.value];
  Instance instance{id, (term.variables & graph::kAccumulatorBit) != 0 ? number_of(totals) : 0};
  for (std::size_t i = 0, next = 2; i < bindings.size(); ++i) {
    if (term.variables >> i & 1) instance[next++] = bindings[i].id;
  }
  Expr& lowered = lowered_[instance];
  if (lowered.builder) return lowered;
  Exprs operands;
  operands.reserve(term.operands.size());
  for (const graph::TermId operand : term.operands) operands.push_back(lower(operand, bindings, totals));
  return lowered = term.op == Op::load ? fetch(static_cast<int>(term.value), operands)
                                       : builder_.rebuild(stage_.formula, term, operands);
}

std::string ShaderWriter::store(const std::vector<Cell>& totals) {
  const DataType type = stage_.output->type;
  const Cell results =
      for_cell(is_floating(type) ? Kind::floating : Kind::integer, [&](const Bindings& at, int plane, int lane) {
        graph::State state;
        for (const Cell& member : totals) state.push_back(member[plane][lane]);
        const Expr value = lower(stage_.result, at, state);
        // Stores saturate, but a result that was asked for as float16 overflows as IEEE 754 has it.
        if (type == DataType::float16 && stage_.stop == graph::Stop::output) return call(Op::round_to_half, value);
        return type == DataType::boolean ? to_int(value) : value;
      });
  std::string code;
  for (std::size_t plane = 0; plane < results.size(); ++plane) {
    const std::string value = statements_.vector(results[plane]);
    code +=
        statements_.take() + text("result{} = {};\n", plane, is_byte(type) ? text("gt_from_bytes({})", value) : value);
  }
  return code;
}

Kernel ShaderWriter::finish(ShaderTags tags) const {
  const Layout& output = placement_.output;
  Kernel kernel{
      std::move(tags), {.first_output = output.first_layer(), .outputs = output.planes()}, statements_.constants()};
  const Corner corner = output.corner.value_or(Corner{});
  kernel.tags["CORNER"] = text("{}, {}", marked(corner.x), marked(corner.y));
  std::string& declarations = kernel.tags["DECLARATIONS"];
  const std::vector<std::string>& functions = builder_.formula().functions;
  for (std::size_t i = 0; i < functions.size(); ++i) declarations += text("float user{}{}\n", i, functions[i]);
  for (int i = 0; i < count_of(stage_.sources); ++i) {
    if (!is_in_block(i)) kernel.shader.half_inputs.push_back(statements_.takes_as_halves(i));
  }
  if (placement_.block) {
    constexpr std::size_t kElementBytes = 16;
    const bool in_halves = placement_.block->holds_halves();
    const std::int64_t elements = placement_.block->vectors() / (in_halves ? 2 : 1);
    declarations +=
        text("layout(std140) uniform Weights {{ {} weights[{}]; }};\n", in_halves ? "uvec4" : "vec4", elements);
    kernel.shader.block_bytes = elements * kElementBytes;
  }
  return kernel;
}

}  // namespace gltensor::compiler
