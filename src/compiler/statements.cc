#include "compiler/statements.h"

#include <algorithm>
#include <bit>

#include "compiler/fragile_sums.h"
#include "compiler/reciprocal.h"
#include "compiler/sharing.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

constexpr std::string_view kFloatOfBits = "uintBitsToFloat";

using graph::Expr;
using graph::Kind;
using graph::Op;
using graph::Term;
using graph::TermId;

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
    case Op::plain_less: return "<";
    case Op::less: return operand == Kind::integer ? "<" : "";
    case Op::less_equal: return operand == Kind::integer ? "<=" : "";
    case Op::equal: return operand != Kind::floating ? "==" : "";
    default: return "";
  }
}

std::string spell_sum(const Term& term, const std::vector<std::string>& operands) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    parts.push_back(term.factors[i] == 1 ? operands[i] : text("{} * {}", operands[i], marked(term.factors[i])));
  }
  if (term.value != 0) parts.push_back(marked(term.value));
  return join(parts, " + ");
}

Lanes operands_of(const Lanes& lanes, std::size_t number) {
  Lanes operands = lanes;
  for (Expr& lane : operands) lane.id = lane.term().operands[number];
  return operands;
}

bool are_equal(const Lanes& lanes) {
  return std::all_of(lanes.begin(), lanes.end(), [&](Expr lane) { return lane.id == lanes[0].id; });
}

}  // namespace

std::string constant_name(std::size_t index) {
  return text("constants[{}].{}", index / kLanes, kLaneNames[index % kLanes]);
}

std::string_view vector_type(Kind kind) {
  return kind == Kind::floating ? "vec4" : (kind == Kind::integer ? "ivec4" : "bvec4");
}

Expr Statements::variable(const std::string& name, std::int64_t extent) {
  variable_names_.push_back(name);
  return builder_.variable(count_of(variable_names_) - 1, extent);
}

Expr Statements::accumulator(Kind kind, int number, int lane) {
  return builder_.accumulator(kind, number * kLanes + lane);
}

std::string& Statements::name_of(TermId id) {
  if (id >= count_of(names_)) names_.resize(formula().terms.size());
  return names_[id];
}

std::string Statements::declare(std::string_view type, const std::string& value, bool is_half) {
  std::string name = text("v{}", declared_++);
  if (is_half) halves_.insert(name);
  if (is_half) code_ += "mediump ";
  code_.append(type).append(" ").append(name).append(" = ").append(value).append(";\n");
  return name;
}

// Floats are uniforms and never literals. That lets stages share programs, spells NaN and infinity, and keeps the
// compiler from rewriting x * 0.
std::string Statements::constant(Kind kind, Scalar value, bool is_parameter) {
  const auto bits = static_cast<unsigned>(value);
  // A parameter that shared the place of an equal number would make the text depend on its value.
  const auto [place, is_new] = places_.try_emplace({bits, is_parameter}, constants_.size());
  if (is_new) constants_.push_back(bits);
  const std::size_t index = place->second;
  return text("{}({})", kind == Kind::floating ? kFloatOfBits : "int", constant_name(index));
}

std::string Statements::literal(const Term& term) {
  if (term.kind == Kind::boolean) return term.value ? "true" : "false";
  if (term.kind == Kind::wide) {
    const std::string low = constant(Kind::integer, term.value);
    return text("uvec2({}, {})", low, constant(Kind::integer, term.value >> 32));
  }
  if (term.kind == Kind::integer && term.value != static_cast<std::int32_t>(term.value)) {
    fail(ErrorCode::limit_exceeded, "{}: the value {} does not fit the 32 bits that integers have on the GPU",
         subject_(), term.value);
  }
  if (term.kind == Kind::floating || term.op == Op::parameter || term.value == INT32_MIN) {
    return constant(term.kind, term.value, term.op == Op::parameter);
  }
  return marked(term.value);
}

std::string Statements::plain_name_of(Expr literal) {
  return literal.kind() == Kind::floating && literal.known() == 0 ? "0.0" : scalar(literal);
}

std::string Statements::choice(const std::string& operand) {
  return operand.starts_with(kFloatOfBits) ? declare("float", operand) : operand;
}

std::string Statements::spell_division(const Term& term, const std::string& dividend) const {
  const bool divides = term.op == Op::quotient;
  const Term& operand = formula()[term.operands[0]];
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

std::string Statements::spell(const Term& term) {
  std::vector<std::string> operands;
  operands.reserve(term.operands.size());
  for (const TermId operand : term.operands) operands.push_back(scalar(operand));
  const Kind operand_kind = formula()[term.operands.back()].kind;
  if (may_be_rewritten(formula(), term)) {
    // Each mask is a zero of its own, so the driver can match the operand with no other value.
    operands[1] = text("gt_opaque({}, {} & {})", operands[1], constant(Kind::integer, 0), declared_);
  }
  if (const std::string_view symbol = infix(term.op, operand_kind); !symbol.empty()) {
    return text("{} {} {}", operands[0], symbol, operands[1]);
  }
  switch (term.op) {
    case Op::fetch: return spell_fetch_(static_cast<int>(term.value), operands);
    case Op::linear: return spell_sum(term, operands);
    case Op::quotient:
    case Op::remainder: return spell_division(term, operands[0]);
    case Op::select: {
      const std::string chosen = choice(operands[1]);
      return text("{} ? {} : {}", operands[0], chosen, choice(operands[2]));
    }
    case Op::glsl: return text("user{}({})", term.value, join(operands));
    default: break;
  }
  return text("gt_{}{}({})", operand_kind == Kind::wide ? "wide_" : "", term.op, join(operands));
}

std::string Statements::scalar(Expr value) {
  mask_whole_texel(value);
  if (!name_of(value.id).empty()) return name_of(value.id);
  const Term term = value.term();  // more may be made meanwhile
  if (term.op == Op::literal || term.op == Op::parameter) return literal(term);
  if (term.op == Op::variable) return variable_names_[term.value];
  if (term.op == Op::accumulator) return text("sum{}.{}", term.value / kLanes, kLaneNames[term.value % kLanes]);
  if (const int lane = known_lane(formula(), term); lane >= 0)
    return text("{}.{}", scalar(term.operands[0]), kLaneNames[lane]);
  const std::string name = declare(term.op == Op::fetch ? vector_type(term.kind) : scalar_type(term.kind), spell(term),
                                   term.op == Op::fetch && takes_as_halves(term.value));
  return name_of(value.id) = name;
}

/// Padding chooses alike for all the lanes of a texel, even where they are then used one by one.
void Statements::mask_whole_texel(Expr value) {
  if (value.term().op != Op::select || value.kind() != Kind::floating || !name_of(value.id).empty()) return;
  const std::vector<TermId> operands = value.term().operands;
  if (known_lane(formula(), formula()[operands[1]]) < 0 || formula()[operands[2]].op != Op::literal) return;
  const Expr texel{&builder_, formula()[operands[1]].operands[0]};
  Lanes lanes;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Expr fetched = builder_.leaf(Op::lane, Kind::floating, 0, {texel, builder_.integer(lane)});
    lanes[lane] = select(Expr{&builder_, operands[0]}, fetched, Expr{&builder_, operands[2]});
  }
  if (can_be_one_operation(lanes)) vector(lanes);
}

std::optional<std::string> Statements::existing_vector(const Lanes& lanes) {
  const Term& first = lanes[0].term();
  bool are_texel = true;
  bool are_sum = true;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Term& term = lanes[lane].term();
    are_texel = are_texel && known_lane(formula(), term) == lane && term.operands[0] == first.operands[0];
    are_sum = are_sum && term.op == Op::accumulator && term.value == first.value / kLanes * kLanes + lane;
  }
  if (are_texel) return scalar(first.operands[0]);
  if (are_sum) return text("sum{}", first.value / kLanes);
  const auto known = vectors_.find({lanes[0].id, lanes[1].id, lanes[2].id, lanes[3].id});
  return known == vectors_.end() ? std::nullopt : std::optional(known->second);
}

bool Statements::can_be_one_operation(const Lanes& lanes) {
  const Op op = lanes[0].term().op;
  const auto is_alike = [&](Expr lane) {
    return lane.term().op == op && name_of(lane.id).empty() && !may_be_rewritten(formula(), lane.term());
  };
  const bool has_bounds = op == Op::keep_within || op == Op::round_within;
  const bool has_vector_form =
      op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::select || op == Op::rectify || has_bounds;
  if (lanes[0].kind() != Kind::floating || !has_vector_form || !std::all_of(lanes.begin(), lanes.end(), is_alike))
    return false;
  // NVIDIA's driver (580) gets a `mix` wrong if its bvec4 is put together from conditions that have parts in common.
  if (op == Op::select) return are_equal(operands_of(lanes, 0));
  return !has_bounds || (are_equal(operands_of(lanes, 1)) && are_equal(operands_of(lanes, 2)));
}

std::string Statements::spell_vector(const Lanes& lanes) {
  const Op op = lanes[0].term().op;
  if (op == Op::select) {
    const Lanes others = operands_of(lanes, 2);
    const std::string chosen = vector(operands_of(lanes, 1));
    const std::string condition = scalar(lanes[0].term().operands[0]);
    return text("{} ? {} : {}", condition, chosen,
                are_equal(others) ? text("vec4({})", choice(plain_name_of(others[0]))) : vector(others));
  }
  std::vector<std::string> operands;
  for (std::size_t i = 0; i < lanes[0].term().operands.size(); ++i)
    operands.push_back(vector_or_scalar(operands_of(lanes, i)));
  const std::string_view symbol = infix(op, Kind::floating);
  return symbol.empty() ? text("gt_{}({})", op, join(operands)) : text("{} {} {}", operands[0], symbol, operands[1]);
}

/// Lanes that have to be written one by one may still be made from whole vectors.
void Statements::declare_vectors_under(const Lanes& lanes) {
  const Op op = lanes[0].term().op;
  const std::size_t count = lanes[0].term().operands.size();
  const auto is_alike = [&](Expr lane) {
    return lane.term().op == op && lane.term().operands.size() == count && name_of(lane.id).empty();
  };
  if (op == Op::lane || are_equal(lanes) || !std::all_of(lanes.begin(), lanes.end(), is_alike)) return;
  for (std::size_t i = 0; i < count; ++i) {
    const Lanes operands = operands_of(lanes, i);
    if (!are_equal(operands)) vector(operands);
  }
}

std::string Statements::vector_or_scalar(const Lanes& lanes) {
  return are_equal(lanes) ? scalar(lanes[0]) : vector(lanes);
}

std::string Statements::half_operand(const Lanes& lanes) {
  std::string value = vector_or_scalar(lanes);
  if (is_half(value)) return value;
  std::string& copy = half_copies_[value];
  if (copy.empty()) copy = declare(are_equal(lanes) ? "float" : "vec4", value, true);
  return copy;
}

std::string Statements::vector(const Lanes& lanes) {
  const std::string_view type = vector_type(lanes[0].kind());
  if (are_equal(lanes)) return text("{}({})", type, scalar(lanes[0]));
  if (std::optional<std::string> known = existing_vector(lanes)) return *known;
  if (!can_be_one_operation(lanes)) {
    declare_vectors_under(lanes);
    std::vector<std::string> names;
    names.reserve(kLanes);
    for (const Expr& lane : lanes) names.push_back(scalar(lane));
    return text("{}({})", type, join(names));
  }
  const std::string value = spell_vector(lanes);
  const bool is_mask =
      lanes[0].term().op == Op::select && operands_of(lanes, 2)[0].known() == 0 && are_equal(operands_of(lanes, 2));
  const std::string name = declare(type, value, is_mask && is_half(vector(operands_of(lanes, 1))));
  for (int lane = 0; lane < kLanes; ++lane) name_of(lanes[lane].id) = text("{}.{}", name, kLaneNames[lane]);
  return vectors_[{lanes[0].id, lanes[1].id, lanes[2].id, lanes[3].id}] = name;
}

void Statements::declare_apart_from(const Lanes& lanes, Expr variable) {
  const std::uint32_t changing = variable.term().variables | graph::kAccumulatorBit;
  const std::function<void(TermId)> visit = [&](TermId id) {
    if (id >= count_of(hoisted_)) hoisted_.resize(formula().terms.size());
    if (hoisted_[id] || formula()[id].operands.empty()) return;
    hoisted_[id] = true;
    if ((formula()[id].variables & changing) == 0) return static_cast<void>(scalar(id));
    for (std::size_t i = 0; i < formula()[id].operands.size(); ++i) visit(formula()[id].operands[i]);
  };
  for (const Expr& lane : lanes) visit(lane.id);
}

}  // namespace gltensor::compiler
