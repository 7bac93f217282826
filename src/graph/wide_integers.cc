#include "graph/wide_integers.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/format.h"
#include "core/integers.h"
#include "graph/fold.h"
#include "graph/fusion.h"
#include "graph/intervals.h"
#include "graph/record.h"

namespace gltensor::graph {
namespace {

static_assert(std::endian::native == std::endian::little, "the words of an int64 on the host are taken as they lie");

Expr widened(Expr value) { return value.kind() == Kind::integer ? call(Op::to_wide, value) : value; }
Expr low_word(Expr value) { return call(Op::wrap_int32, value); }
Expr high_word(Expr value) { return call(Op::high_word, value); }

/// The words of a tensor of this shape, whose elements are `element`.
std::shared_ptr<Node> map_words(std::string_view name, const Shape& shape, const Element& element) {
  return map({name, shape_of_words(shape), DataType::int32}, [&](Recorder& recorder, Exprs at) {
    const Expr is_low = remainder(at.back(), 2) < 1;
    at.back() = quotient(at.back(), 2);
    at.resize(shape.rank());
    const Expr value = element(recorder, at);
    const Expr low = low_word(value);
    return select(is_low, low, high_word(value));
  });
}

Expr load_wide(Recorder& recorder, const NodePtr& words, Exprs at) {
  if (at.empty()) at.push_back(recorder.integer(0));
  at.back() = at.back() * 2;
  const Expr low = recorder.load(words, at);
  at.back() = at.back() + 1;
  return call(Op::join_words, low, recorder.load(words, at));
}

/// `node`, computed where and when `original` would have been.
NodePtr in_place_of(const Node& original, const std::shared_ptr<Node>& node) {
  node->stand_in_for(original);
  return node;
}

/// What has become of a node.
struct Replacement {
  NodePtr node;
  Interval values;
  bool holds_words = false;
};

/// Makes a `Map` or a `Reduce` again, from the replacements of its inputs.
class Widener {
 public:
  Widener(NodePtr node, std::vector<Replacement> sources)
      : node_(std::move(node)), formula_(node_->formula()), sources_(std::move(sources)) {
    std::vector<Interval> loaded;
    loaded.reserve(sources_.size());
    for (const Replacement& source : sources_) loaded.push_back(source.values);
    intervals_ = intervals_of(formula_, loaded);
    const auto* reduce = node_->as<Reduce>();
    values_ = intervals_[node_->root()];
    if (reduce) values_ = interval_of_total(reduce->combine.op(), values_, product_of(reduce->loops));
    if (node_->type != DataType::int64) values_ = interval_of(node_->type);
  }

  [[nodiscard]] Interval values() const { return values_; }
  [[nodiscard]] bool gives_words() const { return node_->type == DataType::int64 && !values_.fits_word(); }
  [[nodiscard]] bool is_needed() const {
    const std::vector<TermId> terms = formula_.reachable({node_->root()});
    return gives_words() || std::any_of(terms.begin(), terms.end(), [&](TermId id) { return needs_two_words(id); });
  }

  [[nodiscard]] NodePtr run() const {
    const auto* reduce = node_->as<Reduce>();
    const Result result{node_->name, node_->shape, node_->type, node_->keeps_fp32, node_->signature};
    if (!reduce && gives_words()) return words([&](Recorder& to, const Exprs& at) { return wide_root(to, at, {}); });
    if (!reduce) {
      const Map::Form form = node_->as<Map>()->form;
      const auto element = [&](Recorder& to, const Exprs& at) { return narrow_root(to, at, {}); };
      return in_place_of(*node_, map(result, element, form));
    }
    if (!gives_words()) {
      const auto body = [&](Recorder& to, const Exprs& at, const Exprs& counters) {
        return narrow_root(to, at, counters);
      };
      return in_place_of(*node_, graph::reduce(result, reduce->combine, reduce->loops, body, reduce->blocking));
    }
    if (reduce->combine.is(Op::add)) return sum();
    return reduce->combine.is(Op::multiply) ? product() : extremum();
  }

 private:
  [[nodiscard]] bool needs_two_words(TermId id) const {
    const Term& term = formula_[id];
    if (term.kind == Kind::integer && !intervals_[id].fits_word()) return true;
    return term.op == Op::high_word && formula_[term.operands[0]].kind == Kind::integer;
  }

  [[nodiscard]] Expr load(Recorder& to, const Term& term, Exprs at) const {
    const Replacement& source = sources_[term.value];
    for (Expr& coordinate : at) coordinate = coordinate.kind() == Kind::wide ? low_word(coordinate) : coordinate;
    if (!source.holds_words) return to.load(source.node, at);
    const NodePtr& original = node_->inputs[term.value];
    const bool is_number = original->is_constant() && original->shape.elements() == 1;
    return is_number ? to.literal(Kind::wide, fold(original)->get(0)) : load_wide(to, source.node, at);
  }

  /// A term that is not a leaf, on 64 bits.
  static Expr compute_wide(Recorder& to, const Term& term, Exprs operands) {
    for (Expr& operand : operands) operand = widened(operand);
    const Expr first = operands[0];
    switch (term.op) {
      case Op::to_int: return call(Op::to_wide, first);
      case Op::wrap_int16:
      case Op::wrap_int8:
      case Op::wrap_uint8: return call(term.op, low_word(first));
      case Op::remainder: return call(Op::mod, first, to.literal(Kind::wide, term.value));
      case Op::quotient: {
        const Expr divisor = to.literal(Kind::wide, term.value);
        const Expr truncated = first / divisor;
        return select(call(Op::fmod, first, divisor) < 0, truncated - 1, truncated);
      }
      default: return to.apply(term.op, operands);
    }
  }

  /// The clamp changes nothing, and hands the bounds on to the index algebra.
  static Expr narrowed(Expr value, Interval bounds) {
    if (value.kind() != Kind::wide || !bounds.fits_word()) return value;
    return clamp(low_word(value), static_cast<std::int64_t>(bounds.low), static_cast<std::int64_t>(bounds.high));
  }

  /// The formula's root at these coordinates.
  [[nodiscard]] Expr root(Recorder& to, const Exprs& at, const Exprs& counters) const {
    return Rewriter(formula_, to, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
      const Term& term = formula_[id];
      if (term.op == Op::variable) return value_of_variable(term, at, counters);
      if (term.op == Op::load) return load(to, term, rewriter.operands(id));
      const Exprs operands = rewriter.operands(id);
      const auto is_wide = [](Expr operand) { return operand.kind() == Kind::wide; };
      if (!needs_two_words(id) && std::none_of(operands.begin(), operands.end(), is_wide)) return std::nullopt;
      return operands.empty() ? to.literal(Kind::wide, term.value)
                              : narrowed(compute_wide(to, term, operands), intervals_[id]);
    })(node_->root());
  }

  [[nodiscard]] Expr wide_root(Recorder& to, const Exprs& at, const Exprs& counters) const {
    return widened(root(to, at, counters));
  }
  [[nodiscard]] Expr narrow_root(Recorder& to, const Exprs& at, const Exprs& counters) const {
    const Expr value = root(to, at, counters);
    return value.kind() == Kind::wide ? low_word(value) : value;
  }

  [[nodiscard]] NodePtr words(const Element& element) const {
    return in_place_of(*node_, map_words(node_->name, node_->shape, element));
  }

  // A loop's accumulator has one word, so these three take several passes.

  /// The node's own reduction, of one word that is made from each of its values.
  [[nodiscard]] NodePtr reduce_word(const std::function<Expr(Recorder& to, const Exprs& at, Expr value)>& word) const {
    const Reduce& whole = *node_->as<Reduce>();
    const auto body = [&](Recorder& to, const Exprs& at, const Exprs& counters) {
      return word(to, at, wide_root(to, at, counters));
    };
    return in_place_of(
        *node_, reduce({node_->name, node_->shape, DataType::int32}, whole.combine, whole.loops, body, whole.blocking));
  }

  /// No loop is long enough for a sum of 16-bit parts to overflow.
  [[nodiscard]] NodePtr sum() const {
    constexpr std::int64_t kPart = 1 << 16;
    const NodePtr low = reduce_word([](Recorder& /*to*/, const Exprs& /*at*/, Expr value) {
      return call(Op::bit_and, low_word(value), kPart - 1);
    });
    const NodePtr middle = reduce_word([](Recorder& /*to*/, const Exprs& /*at*/, Expr value) {
      return call(Op::bit_and, quotient(low_word(value), kPart), kPart - 1);
    });
    const NodePtr high =
        reduce_word([](Recorder& /*to*/, const Exprs& /*at*/, Expr value) { return high_word(value); });
    return words([&](Recorder& to, const Exprs& at) {
      const Expr low_sum = to.load(low, at);
      const Expr middle_sum = widened(to.load(middle, at)) * kPart;
      return middle_sum + call(Op::join_words, low_sum, to.load(high, at));
    });
  }

  /// The best high word, and then the best low word that goes with it. With its first bit turned, that compares as an
  /// int does.
  [[nodiscard]] NodePtr extremum() const {
    const NodePtr high =
        reduce_word([](Recorder& /*to*/, const Exprs& /*at*/, Expr value) { return high_word(value); });
    const NodePtr low = reduce_word([&](Recorder& to, const Exprs& at, Expr value) {
      const Expr best = to.load(high, at);
      const Expr competes = equals(high_word(value), best);
      const Expr turned = call(Op::bit_xor, low_word(value), INT32_MIN);
      return select(competes, turned, identity_of(to, node_->as<Reduce>()->combine.op(), DataType::int32));
    });
    return words([&](Recorder& to, const Exprs& at) {
      const Expr best = call(Op::bit_xor, to.load(low, at), INT32_MIN);
      return call(Op::join_words, best, to.load(high, at));
    });
  }

  /// The factors make a row for each step, and pairs of rows are multiplied until one is left.
  [[nodiscard]] NodePtr product() const {
    const Sizes& loops = node_->as<Reduce>()->loops;
    const std::int64_t results = node_->shape.elements();
    Element factor = [&](Recorder& to, const Exprs& at) {
      const Exprs place = unflatten(at[1], span_of(node_->shape));
      return wide_root(to, place, unflatten(at[0], loops));
    };
    for (std::int64_t rows = product_of(loops); rows > 1; rows = ceil_div(rows, 2)) {
      const NodePtr stored = in_place_of(*node_, map_words(node_->name, {rows, results}, factor));
      factor = [stored, rows](Recorder& to, const Exprs& at) {
        const Expr first = load_wide(to, stored, {at[0] * 2, at[1]});
        const Expr second = load_wide(to, stored, {at[0] * 2 + 1, at[1]});
        return first * select(at[0] * 2 + 1 < rows, second, 1);
      };
    }
    return words([&](Recorder& to, const Exprs& at) {
      return factor(to, {to.integer(0), flatten(to, at, span_of(node_->shape))});
    });
  }

  NodePtr node_;
  const Formula& formula_;
  std::vector<Replacement> sources_;
  std::vector<Interval> intervals_;
  Interval values_;
};

Replacement split_leaf(const NodePtr& leaf) {
  if (leaf->type != DataType::int64) return {leaf, interval_of(leaf->type)};
  if (leaf->as<Placeholder>()) {
    const auto words = std::make_shared<Node>(leaf->name, shape_of_words(leaf->shape), DataType::int32, Placeholder{});
    return {in_place_of(*leaf, words), {}, true};
  }
  const Interval values = has_host_values(*leaf)
                              ? interval_of(*fold(leaf))
                              : interval_of(leaf->as<Data>()->holds_words ? DataType::int64 : DataType::int32);
  return values.fits_word() ? Replacement{leaf, values} : Replacement{words_of(leaf), values, true};
}

Replacement split_work(const NodePtr& node, const std::vector<Replacement>& sources) {
  const auto is_int64 = [](const NodePtr& other) { return other->type == DataType::int64; };
  Interval values = interval_of(node->type);
  if (is_int64(node) || std::any_of(node->inputs.begin(), node->inputs.end(), is_int64)) {
    const Widener widener(node, sources);
    values = widener.values();
    if (widener.is_needed()) return {widener.run(), values, widener.gives_words()};
  }
  std::vector<NodePtr> inputs;
  inputs.reserve(sources.size());
  for (const Replacement& source : sources) inputs.push_back(source.node);
  return {inputs == node->inputs ? node : node->with_inputs(std::move(inputs)), values};
}

}  // namespace

NodePtr words_of(const NodePtr& node) {
  const auto* data = node->as<Data>();
  const auto of = [&](Data words) {
    return in_place_of(*node,
                       std::make_shared<Node>("data", shape_of_words(node->shape), DataType::int32, std::move(words)));
  };
  if (data && data->holds_words) return of({nullptr, data->resident, data->layout});
  if (const NodePtr& origin = without_reshape(node); has_host_values(*origin)) {
    const ValuesPtr values = fold(origin);
    return of({std::make_shared<Values>(HostSpan(values->data(), values->size() * 2, DataType::int32))});
  }
  return map_words("copy", node->shape, [&](Recorder& recorder, const Exprs& at) { return recorder.load(node, at); });
}

void split_wide_integers(std::vector<NodePtr>& placeholders, std::vector<NodePtr>& outputs) {
  const auto inputs_of = [](const Node& node) { return is_leaf(node, false) ? std::vector<NodePtr>() : node.inputs; };
  std::vector<NodePtr> roots = placeholders;
  roots.insert(roots.end(), outputs.begin(), outputs.end());
  std::unordered_map<const Node*, Replacement> replacements;
  for (const NodePtr& node : sorted(roots, inputs_of)) {
    std::vector<Replacement> sources;
    for (const NodePtr& input : inputs_of(*node)) sources.push_back(replacements.at(input.get()));
    replacements.emplace(node.get(), is_leaf(*node, false) ? split_leaf(node) : split_work(node, sources));
  }
  for (NodePtr& node : placeholders) node = replacements.at(node.get()).node;
  for (NodePtr& node : outputs) node = replacements.at(node.get()).node;
}

}  // namespace gltensor::graph
