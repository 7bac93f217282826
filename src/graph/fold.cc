#include "graph/fold.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "core/integers.h"
#include "graph/record.h"

namespace gltensor::graph {
namespace {

struct Operand {
  Shape shape;
  ValuesPtr values;
};

/// Evaluates a formula for a block of points at a time, which spreads the cost of interpreting it.
class Interpreter {
 public:
  static constexpr std::int64_t kBlock = 256;
  using Block = std::array<Scalar, kBlock>;

  /// Points are counted in row-major order over `sizes`, which belong to the variables numbered in `numbers`.
  Interpreter(const Formula& formula, TermId root, const std::vector<Operand>& sources, const Sizes& sizes,
              const std::vector<int>& numbers)
      : formula_(formula), order_(formula.reachable({root})), sources_(sources), blocks_(formula.terms.size()) {
    std::int64_t stride = 1;
    for (std::size_t i = sizes.size(); i-- > 0; stride *= sizes[i]) axes_[numbers[i]] = {stride, sizes[i]};
  }

  const Block& run(std::int64_t first, std::int64_t count) {
    for (const TermId id : order_) {
      const Term& term = formula_[id];
      const std::span<Scalar> out(blocks_[id].data(), count);
      switch (term.op) {
        case Op::literal:
        case Op::parameter: std::fill(out.begin(), out.end(), term.value); break;
        case Op::variable: count_along(axes_[term.value], first, out); break;
        case Op::linear: combine_linearly(term, out); break;
        case Op::load: load(term, out); break;
        default: compute(term, out); break;
      }
    }
    return blocks_[order_.back()];
  }

 private:
  struct Axis {
    std::int64_t stride = 1;
    std::int64_t size = 1;
  };

  static void count_along(Axis axis, std::int64_t first, std::span<Scalar> out) {
    std::int64_t coordinate = first / axis.stride % axis.size;
    std::int64_t within = first % axis.stride;
    for (Scalar& value : out) {
      value = coordinate;
      if (++within < axis.stride) continue;
      within = 0;
      if (++coordinate == axis.size) coordinate = 0;
    }
  }

  void combine_linearly(const Term& term, std::span<Scalar> out) const {
    std::fill(out.begin(), out.end(), term.value);
    for (std::size_t k = 0; k < term.operands.size(); ++k) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] += blocks_[term.operands[k]][i] * term.factors[k];
    }
  }

  void load(const Term& term, std::span<Scalar> out) const {
    const Operand& source = sources_[term.value];
    std::fill(out.begin(), out.end(), 0);
    for (int axis = 0; axis < source.shape.rank(); ++axis) {
      const std::int64_t size = source.shape[axis];
      const Block& at = blocks_[term.operands[axis]];
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = out[i] * size + std::clamp<Scalar>(at[i], 0, size - 1);
    }
    source.values->look_up(out);
  }

  void compute(const Term& term, std::span<Scalar> out) const {
    const Kind kind = formula_[term.operands.back()].kind;
    std::array<Scalar, 3> operands{};
    const std::size_t count = term.operands.size();
    for (std::size_t i = 0; i < out.size(); ++i) {
      for (std::size_t k = 0; k < count; ++k) operands[k] = blocks_[term.operands[k]][i];
      out[i] = apply(term.op, kind, term.value, std::span(operands).first(count));
    }
  }

  const Formula& formula_;
  std::vector<TermId> order_;
  const std::vector<Operand>& sources_;
  std::array<Axis, Reduce::kFirstLoopVariable + Shape::kMaxRank> axes_{};
  std::vector<Block> blocks_;
};

/// Combines the values of a loop one at a time, for each member of the accumulator.
class Accumulator {
 public:
  Accumulator(const Combiner& combine, Kind kind) : totals_(combine.members()) {
    std::array<State, 2> states;
    for (int i = 0; i < 2 * combine.members(); ++i)
      states[i / combine.members()].push_back(builder_.accumulator(kind, i));
    for (const Expr& member : combine.merge(states)) roots_.push_back(member.id);
    order_ = builder_.formula().reachable(roots_);
    values_.resize(builder_.formula().terms.size());
  }

  [[nodiscard]] const std::vector<Scalar>& totals() const { return totals_; }
  void start(const std::vector<Scalar>& state) { totals_ = state; }

  void add(const std::vector<Scalar>& state) {
    const Formula& formula = builder_.formula();
    for (const TermId id : order_) {
      const Term& term = formula[id];
      if (term.op == Op::accumulator) {
        values_[id] = term.value < count_of(state) ? totals_[term.value] : state[term.value - count_of(state)];
      } else if (term.op == Op::literal) {
        values_[id] = term.value;
      } else {
        std::array<Scalar, 3> operands{};
        for (std::size_t k = 0; k < term.operands.size(); ++k) operands[k] = values_[term.operands[k]];
        values_[id] = apply(term.op, formula[term.operands.back()].kind, term.value,
                            std::span(operands).first(term.operands.size()));
      }
    }
    for (std::size_t i = 0; i < roots_.size(); ++i) totals_[i] = values_[roots_[i]];
  }

 private:
  Builder builder_;
  std::vector<TermId> roots_;
  std::vector<TermId> order_;
  std::vector<Scalar> values_;
  std::vector<Scalar> totals_;
};

/// Gives `use` the node's root at each point, a block at a time. The loops move faster than the result's axes, and a
/// tuple's members fastest.
template <class Use>
void for_each_block(const Node& node, const std::vector<Operand>& sources, const Use& use) {
  const auto* reduce = node.as<Reduce>();
  Sizes sizes = sizes_of(node.shape);
  std::vector<int> numbers(sizes.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int i = 0; reduce && i < count_of(reduce->loops); ++i) {
    sizes.push_back(reduce->loops[i]);
    numbers.push_back(Reduce::kFirstLoopVariable + i);
  }
  if (reduce && reduce->combine.is_tuple()) {
    std::rotate(sizes.begin(), sizes.begin() + 1, sizes.end());
    std::rotate(numbers.begin(), numbers.begin() + 1, numbers.end());
  }
  Interpreter interpreter(node.formula(), node.root(), sources, sizes, numbers);
  for (std::int64_t first = 0, points = product_of(sizes); first < points; first += Interpreter::kBlock) {
    const std::int64_t count = std::min(Interpreter::kBlock, points - first);
    use(first, std::span(interpreter.run(first, count)).first(count));
  }
}

/// How far apart in its source the neighbours along each axis are, if a node only reorders its source's axes.
std::optional<Sizes> source_strides(const Node& node, const std::vector<Operand>& sources) {
  const Term& root = node.formula()[node.root()];
  if (!node.as<Map>() || root.op != Op::load || sources[root.value].values->type() != node.type) return std::nullopt;
  const Shape& shape = sources[root.value].shape;
  Sizes strides(node.shape.rank());
  std::int64_t stride = 1;
  for (int axis = shape.rank(); axis-- > 0; stride *= shape[axis]) {
    const Term& at = node.formula()[root.operands[axis]];
    if (shape[axis] == 1) continue;
    if (at.op != Op::variable || node.shape[static_cast<int>(at.value)] > shape[axis]) return std::nullopt;
    strides[at.value] += stride;
  }
  return strides;
}

/// Several rows at a time, so that a transposition uses the whole of each cache line that it reads.
template <class T>
void copy_strided(const T* from, const Shape& shape, const Sizes& strides, T* to) {
  constexpr std::int64_t kRows = 16;
  const std::int64_t length = shape[-1];
  const std::int64_t step = strides.back();
  for (std::int64_t first = 0, rows = shape.elements() / length; first < rows; first += kRows) {
    const std::int64_t count = std::min(kRows, rows - first);
    std::array<std::int64_t, kRows> starts{};
    for (std::int64_t i = 0; i < count; ++i) {
      std::int64_t rest = first + i;
      for (int axis = shape.rank() - 1; axis-- > 0; rest /= shape[axis])
        starts[i] += rest % shape[axis] * strides[axis];
    }
    for (std::int64_t column = 0; column < length; column += kRows) {
      const std::int64_t end = std::min(column + kRows, length);
      for (std::int64_t i = 0; i < count; ++i) {
        for (std::int64_t k = column; k < end; ++k) to[(first + i) * length + k] = from[starts[i] + k * step];
      }
    }
  }
}

ValuesPtr compute_node(const Node& node, const std::vector<Operand>& sources) {
  if (node.is(Map::Form::reshape)) return sources[0].values;
  auto result = std::make_shared<Values>(node.type, node.shape.elements());
  if (const std::optional<Sizes> strides = source_strides(node, sources); strides && result->size() > 1) {
    const Values& source = *sources[node.formula()[node.root()].value].values;
    with_element(node.type, [&]<class T>(T /*element*/) {
      copy_strided(source.data<T>(), node.shape, *strides, result->data<T>());
    });
    return result;
  }
  const auto* reduce = node.as<Reduce>();
  if (!reduce) {
    for_each_block(node, sources,
                   [&](std::int64_t first, std::span<const Scalar> values) { result->set(first, values); });
    return result;
  }
  const std::int64_t steps = product_of(reduce->loops);
  const std::size_t members = reduce->combine.members();
  Accumulator accumulator(reduce->combine, kind_of(node.type));
  std::vector<Scalar> state;
  std::size_t done = 0;
  std::int64_t step = 0;
  for_each_block(node, sources, [&](std::int64_t /*first*/, std::span<const Scalar> values) {
    for (const Scalar value : values) {
      state.push_back(value);
      if (state.size() < members) continue;
      step == 0 ? accumulator.start(state) : accumulator.add(state);
      state.clear();
      if (++step < steps) continue;
      for (std::size_t i = 0; i < members; ++i)
        result->set(i * (result->size() / members) + done, accumulator.totals()[i]);
      ++done;
      step = 0;
    }
  });
  return result;
}

ValuesPtr known_values(const Node& node) {
  const Data* data = node.as<Data>();
  return data ? data->host : node.folded.find();
}

}  // namespace

bool is_on_host(const Node& node) {
  constexpr int kMostNodes = 32;
  std::vector<const Node*> pending{&node};
  for (int visited = 0; !pending.empty(); ++visited) {
    const Node& next = *pending.back();
    pending.pop_back();
    if (has_host_values(next)) continue;
    const Map* map = next.as<Map>();
    if (!map || !map->formula.functions.empty() || visited > kMostNodes) return false;
    for (const NodePtr& input : next.inputs) pending.push_back(input.get());
  }
  return true;
}

ValuesPtr fold(const NodePtr& node) {
  if (ValuesPtr known = known_values(*node)) return known;
  // Each intermediate is freed after its last use, so that a long chain needs no more memory than a short one.
  struct Entry {
    ValuesPtr values;
    std::vector<NodePtr> inputs;
    int uses = 0;
  };
  std::unordered_map<const Node*, Entry> entries;
  const auto visit = [&](const Node& next) {
    Entry& entry = entries[&next];
    entry.values = known_values(next);
    if (!entry.values) entry.inputs = next.inputs;
    for (const NodePtr& input : entry.inputs) ++entries[input.get()].uses;
    return entry.inputs;
  };
  for (const NodePtr& next : sorted({node}, visit)) {
    Entry& entry = entries[next.get()];
    std::vector<Operand> sources;
    for (const NodePtr& input : entry.inputs) {
      Entry& source = entries[input.get()];
      sources.push_back({input->shape, --source.uses == 0 ? std::move(source.values) : source.values});
    }
    if (!entry.values) entry.values = compute_node(*next, sources);
  }
  return node->folded.keep(entries[node.get()].values);
}

}  // namespace gltensor::graph
