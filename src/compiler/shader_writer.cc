#include "compiler/shader_writer.h"

#include <algorithm>
#include <bit>

#include "compiler/fragile_sums.h"
#include "compiler/reciprocal.h"
#include "compiler/sharing.h"
#include "core/integers.h"
#include "graph/record.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::Kind;
using graph::Op;
using graph::Term;

constexpr std::string_view kLaneNames = "xyzw";

std::string_view scalar_type(Kind kind) {
  if (kind == Kind::wide) return "uvec2";
  return kind == Kind::floating ? "float" : (kind == Kind::integer ? "int" : "bool");
}

/// The lane of a texel that a term always is, or -1.
int known_lane(const graph::Formula& formula, const Term& term) {
  const bool is_known = term.op == Op::lane && formula[term.operands[1]].op == Op::literal;
  return is_known ? static_cast<int>(formula[term.operands[1]].value) : -1;
}

bool needs_declaration(const graph::Formula& formula, const Term& term) {
  const Op op = term.op;
  return op != Op::literal && op != Op::parameter && op != Op::variable && op != Op::accumulator &&
         known_lane(formula, term) < 0;
}

/// The operator that GLSL has for `op`, where it gives the right answer for every operand.
std::string_view infix(Op op, Kind operand) {
  if (operand == Kind::wide) return op == Op::equal ? "==" : "";
  switch (op) {
    case Op::add: return "+";
    case Op::subtract: return "-";
    case Op::multiply: return "*";
    case Op::bit_and: return "&";
    case Op::bit_xor: return "^";
    case Op::logical_and: return "&&";
    case Op::logical_or: return "||";
    case Op::less: return operand == Kind::integer ? "<" : "";
    case Op::less_equal: return operand == Kind::integer ? "<=" : "";
    case Op::equal: return operand != Kind::floating ? "==" : "";
    default: return "";
  }
}

/// NVIDIA's driver (580) fetches zeros at a small constant minus the fragment's position, as a flip's address is. A
/// maximum, which changes nothing, hides that form from it.
Expr guarded(Expr coordinate) {
  const Term& term = coordinate.term();
  const auto is_negative = [](std::int64_t factor) { return factor < 0; };
  if (term.op != Op::linear || !std::all_of(term.factors.begin(), term.factors.end(), is_negative)) return coordinate;
  const graph::Range range = term.range;
  return coordinate.builder->leaf(Op::maximum, Kind::integer, 0, {coordinate, coordinate.builder->integer(0)}, range);
}

bool is_byte(DataType type) { return size_of(type) == 1; }

std::string spell_sum(const Term& term, const std::vector<std::string>& operands) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    parts.push_back(term.factors[i] == 1 ? operands[i] : text("{} * {}", operands[i], marked(term.factors[i])));
  }
  if (term.value != 0) parts.push_back(marked(term.value));
  return join(parts, " + ");
}

}  // namespace

std::string constant_name(std::size_t index) {
  return text("constants[{}].{}", index / kLanes, kLaneNames[index % kLanes]);
}

Exprs lanes_of(const ShaderWriter::Cell& cell) {
  Exprs lanes;
  for (const auto& plane : cell) lanes.insert(lanes.end(), plane.begin(), plane.end());
  return lanes;
}

std::string_view vector_type(Kind kind) {
  return kind == Kind::floating ? "vec4" : (kind == Kind::integer ? "ivec4" : "bvec4");
}

ShaderWriter::ShaderWriter(const graph::Stage& stage, const Placement& placement)
    : stage_(stage),
      placement_(placement),
      arithmetic_(stage.blocking.planes >= 0 ? Arithmetic::regular : Arithmetic::simplified) {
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

Expr ShaderWriter::variable(const std::string& name, std::int64_t extent) {
  variable_names_.push_back(name);
  return builder_.variable(count_of(variable_names_) - 1, extent);
}

bool ShaderWriter::is_in_block(std::int64_t source) const {
  return placement_.block && placement_.block->source() == source;
}

Exprs ShaderWriter::texel_of(int source, const Exprs& at) {
  const Layout& layout = placement_.sources[source];
  if (placement_.block && is_in_block(source)) return {placement_.block->index_of(at)};
  const Layout::Address address = layout.address(builder_, at, arithmetic_);
  Exprs texel{guarded(address.x), guarded(address.y)};
  if (layout.extent().layers > 1) texel.push_back(guarded(address.layer));
  return texel;
}

Expr ShaderWriter::fetch(int source, const Exprs& at) {
  const DataType type = stage_.sources[source]->type;
  const Kind kind = is_floating(type) ? Kind::floating : Kind::integer;
  const int lane_axis = placement_.sources[source].lane_axis;
  std::vector<graph::TermId> key{source};
  for (int axis = 0; axis < count_of(at); ++axis)
    key.push_back((axis == lane_axis ? quotient(at[axis], kLanes) : at[axis]).id);
  Expr& texel = texels_[key];
  if (!texel.builder) texel = builder_.leaf(Op::fetch, kind, source, texel_of(source, at));
  const Expr lane = lane_axis < 0 ? builder_.integer(0) : remainder(at[lane_axis], kLanes);
  const Expr value = builder_.leaf(Op::lane, kind, 0, {texel, lane});
  return type == DataType::int8 || type == DataType::boolean ? graph::as_type(value, type) : value;
}

Expr ShaderWriter::lower(graph::TermId id, const Bindings& bindings, Expr accumulator) {
  const Term& term = stage_.formula[id];
  if (term.op == Op::variable) return bindings[term.value];
  if (term.op == Op::accumulator) return accumulator;
  Instance instance{id, (term.variables & graph::kAccumulatorBit) != 0 ? accumulator.id : 0};
  for (std::size_t i = 0, next = 2; i < bindings.size(); ++i) {
    if (term.variables >> i & 1) instance[next++] = bindings[i].id;
  }
  Expr& lowered = lowered_[instance];
  if (lowered.builder) return lowered;
  Exprs operands;
  operands.reserve(term.operands.size());
  for (const graph::TermId operand : term.operands) operands.push_back(lower(operand, bindings, accumulator));
  return lowered = term.op == Op::load ? fetch(static_cast<int>(term.value), operands)
                                       : builder_.rebuild(stage_.formula, term, operands);
}

Expr ShaderWriter::accumulator(Kind kind, int plane, int lane) {
  return builder_.accumulator(kind, plane * kLanes + lane);
}

// Floats are uniforms and never literals. That lets stages share programs, spells NaN and infinity, and keeps the
// compiler from rewriting x * 0.
std::string ShaderWriter::constant(Kind kind, Scalar value) {
  const auto bits = static_cast<unsigned>(value);
  const auto index = std::find(constants_.begin(), constants_.end(), bits) - constants_.begin();
  if (index == count_of(constants_)) constants_.push_back(bits);
  return text("{}({})", kind == Kind::floating ? "uintBitsToFloat" : "int", constant_name(index));
}

std::string ShaderWriter::name_of(Expr value) {
  const Term& term = value.term();
  if (needs_declaration(builder_.formula(), term)) return names_[value.id];
  if (term.op == Op::lane)
    return text("{}.{}", names_[term.operands[0]], kLaneNames[known_lane(builder_.formula(), term)]);
  if (term.op == Op::variable) return variable_names_[term.value];
  if (term.op == Op::accumulator) return text("sum{}.{}", term.value / kLanes, kLaneNames[term.value % kLanes]);
  if (term.kind == Kind::boolean) return term.value ? "true" : "false";
  if (term.kind == Kind::wide) {
    const std::string low = constant(Kind::integer, term.value);
    return text("uvec2({}, {})", low, constant(Kind::integer, term.value >> 32));
  }
  if (term.kind == Kind::integer && term.value != static_cast<std::int32_t>(term.value)) {
    fail(ErrorCode::limit_exceeded, "{}: the value {} does not fit the 32 bits that integers have on the GPU",
         stage_.name, term.value);
  }
  if (term.kind == Kind::floating || term.op == Op::parameter || term.value == INT32_MIN) {
    return constant(term.kind, term.value);
  }
  return marked(term.value);
}

std::string ShaderWriter::vector_of(const std::array<Expr, kLanes>& lanes, bool may_be_scalar) {
  bool are_equal = may_be_scalar;
  bool are_texel = true;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Term& term = lanes[lane].term();
    are_equal = are_equal && lanes[lane].id == lanes[0].id;
    are_texel =
        are_texel && known_lane(builder_.formula(), term) == lane && term.operands[0] == lanes[0].term().operands[0];
  }
  if (are_equal) return name_of(lanes[0]);
  if (are_texel) return name_of({&builder_, lanes[0].term().operands[0]});
  std::vector<std::string> names;
  names.reserve(kLanes);
  for (const Expr& lane : lanes) names.push_back(name_of(lane));
  return text("{}({})", vector_type(lanes[0].kind()), join(names));
}

std::string ShaderWriter::spell_division(const Term& term, const std::string& dividend) const {
  const bool divides = term.op == Op::quotient;
  const Term& operand = builder_.formula()[term.operands[0]];
  // The fragment's position is divided by a tile's size, which is a power of two only by chance.
  const bool is_position = operand.op == Op::variable && operand.value < 2;
  if (!divides && !is_position && std::has_single_bit(static_cast<std::uint64_t>(term.value))) {
    return text("{} & {}", dividend, marked(term.value - 1));
  }
  if (const auto reciprocal = reciprocal_of(term.value, operand.range)) {
    const std::string whole = text("{} * {} >> {}", dividend, marked(reciprocal->factor), marked(reciprocal->shift));
    return divides ? whole : text("{} - ({}) * {}", dividend, whole, marked(term.value));
  }
  if (operand.range.low < 0) return text("gt_{}({}, {})", term.op, dividend, marked(term.value));
  return text("int(uint({}) {} uint({}))", dividend, divides ? "/" : "%", marked(term.value));
}

std::string ShaderWriter::spell(graph::TermId id) {
  const graph::Formula& formula = builder_.formula();
  const Term& term = formula[id];
  std::vector<std::string> operands;
  for (const graph::TermId operand : term.operands) operands.push_back(name_of({&builder_, operand}));
  const Kind operand_kind = formula[term.operands.back()].kind;
  if (may_be_rewritten(formula, term)) {
    // Each mask is a zero of its own, so the driver can match the operand with no other value.
    operands[1] = text("gt_opaque({}, {} & {})", operands[1], constant(Kind::integer, 0), declared_);
  }
  if (const std::string_view symbol = infix(term.op, operand_kind); !symbol.empty()) {
    return text("{} {} {}", operands[0], symbol, operands[1]);
  }
  switch (term.op) {
    case Op::fetch:
      if (is_in_block(term.value)) return text("weights[{}]", operands[0]);
      return text("{}(TEXTURE_LOAD(source{}, ivec{}({})))",
                  is_byte(stage_.sources[term.value]->type) ? "gt_to_bytes" : "", term.value, operands.size(),
                  join(operands));
    case Op::linear: return spell_sum(term, operands);
    case Op::quotient:
    case Op::remainder: return spell_division(term, operands[0]);
    case Op::select: return text("{} ? {} : {}", operands[0], operands[1], operands[2]);
    case Op::glsl: return text("user{}({})", term.value, join(operands));
    default: break;
  }
  return text("gt_{}{}({})", operand_kind == Kind::wide ? "wide_" : "", term.op, join(operands));
}

std::string ShaderWriter::statements(const Exprs& values, Expr excluded) {
  const graph::Formula& formula = builder_.formula();
  const std::uint32_t skipped = excluded.builder ? excluded.term().variables | graph::kAccumulatorBit : 0;
  std::vector<graph::TermId> roots;
  for (const Expr& value : values) roots.push_back(value.id);
  names_.resize(formula.terms.size());
  std::string code;
  for (const graph::TermId id : formula.reachable(roots)) {
    const Term& term = formula[id];
    if (!names_[id].empty() || !needs_declaration(formula, term) || (term.variables & skipped) != 0) continue;
    names_[id] = text("v{}", declared_++);
    code += text("{} {} = {};\n", term.op == Op::fetch ? vector_type(term.kind) : scalar_type(term.kind), names_[id],
                 spell(id));
  }
  return code;
}

std::string ShaderWriter::store(const Cell& accumulators) {
  const DataType type = stage_.output->type;
  const Cell results =
      for_cell(is_floating(type) ? Kind::floating : Kind::integer, [&](const Bindings& at, int plane, int lane) {
        const Expr value = lower(stage_.result, at, accumulators.empty() ? Expr{} : accumulators[plane][lane]);
        // Stores saturate, but a result that was asked for as float16 overflows as IEEE 754 has it.
        if (type == DataType::float16 && stage_.stop == graph::Stop::output) return call(Op::round_to_half, value);
        return type == DataType::boolean ? to_int(value) : value;
      });
  std::string code = statements(lanes_of(results));
  for (std::size_t plane = 0; plane < results.size(); ++plane) {
    code += text("result{} = TEXTURE_STORE({}({}));\n", plane, is_byte(type) ? "gt_from_bytes" : "",
                 vector_of(results[plane]));
  }
  return code;
}

Kernel ShaderWriter::finish(std::string_view source, Tags tags) const {
  Kernel kernel{{std::string(source), std::move(tags)}, constants_};
  std::string& declarations = kernel.shader.tags["DECLARATIONS"];
  const std::vector<std::string>& functions = builder_.formula().functions;
  for (std::size_t i = 0; i < functions.size(); ++i) declarations += text("float user{}{}\n", i, functions[i]);
  for (int i = 0; i < count_of(stage_.sources); ++i) {
    if (!is_in_block(i)) declarations += text("TEXTURE_INPUT(source{});\n", i);
  }
  if (placement_.block) {
    declarations += text("layout(std140) uniform Weights {{ vec4 weights[{}]; }};\n", placement_.block->vectors());
  }
  for (int i = 0; i < placement_.output.planes(); ++i) declarations += text("TEXTURE_OUTPUT({0}, result{0});\n", i);
  return kernel;
}

}  // namespace gltensor::compiler
