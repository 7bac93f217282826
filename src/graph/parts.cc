#include "graph/parts.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/integers.h"
#include "graph/fold.h"
#include "graph/record.h"

namespace gltensor::graph {
namespace {

/// The positions of an axis that a coordinate may name, and at least one.
std::pair<std::int64_t, std::int64_t> run_of(Range range, std::int64_t size) {
  const std::int64_t first = std::clamp<std::int64_t>(range.low, 0, size - 1);
  return {first, std::clamp(range.high, first, size - 1) - first + 1};
}

/// Of some entries of a constant list of integers, such as the one in which a resize looks its taps up.
Range range_in_table(const NodePtr& source, const Exprs& at) {
  if (!source->is_constant() || source->type != DataType::int32 || at.size() != 1) return {};
  const ValuesPtr values = fold(source);
  const auto [first, count] = run_of(at[0].range(), source->shape[0]);
  const auto [low, high] =
      std::minmax_element(values->data<std::int32_t>() + first, values->data<std::int32_t>() + first + count);
  return {*low, *high};
}

/// A formula with no unused term, and the nodes that its loads number.
struct Recorded {
  Formula formula;
  TermId root = 0;
  std::vector<NodePtr> sources;

  static Recorded from(Recorder& draft, Expr root) {
    Recorder kept;
    const TermId id =
        Rewriter(draft.formula(), kept,
                 [&](TermId term, Rewriter& rewriter) -> std::optional<Expr> {
                   if (draft.formula()[term].op != Op::load) return std::nullopt;
                   return kept.load(draft.sources()[draft.formula()[term].value], rewriter.operands(term));
                 })(root.id)
            .id;
    return {kept.take(), id, kept.sources()};
  }
};

Exprs coordinates_in(Recorder& recorder, const Box& box) {
  Exprs at = recorder.variables(box.size);
  for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] = at[axis] + box.start[axis];
  return at;
}

class Cutter {
 public:
  explicit Cutter(const Leaves& leaves) : leaves_(leaves) {}

  Part run(const std::vector<NodePtr>& outputs, const std::vector<Box>& boxes) {
    const std::vector<NodePtr> order =
        sorted(outputs, [&](const Node& node) { return leaves_.is_leaf(node) ? std::vector<NodePtr>() : node.inputs; });
    for (std::size_t i = 0; i < outputs.size(); ++i) need(*outputs[i], boxes[i]);
    std::for_each(order.rbegin(), order.rend(), [&](const NodePtr& node) { find_needs(*node); });
    for (const NodePtr& node : order) {
      if (const auto found = cuts_.find(node.get()); found != cuts_.end())
        found->second.node = make(node, found->second);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) part_.outputs.push_back(trimmed(*outputs[i], boxes[i]));
    return std::move(part_);
  }

 private:
  struct Cut {
    Box box;
    Recorded reading{};  ///< Its loads have the coordinates of the whole inputs.
    NodePtr node{};
    std::map<int, NodePtr> starts{};  ///< By axis.
  };

  void need(const Node& node, const Box& box) {
    Box& all = cuts_.try_emplace(&node, Cut{box}).first->second.box;
    for (int axis = 0; axis < node.shape.rank(); ++axis) {
      const std::int64_t end = std::max(all.start[axis] + all.size[axis], box.start[axis] + box.size[axis]);
      all.start[axis] = std::min(all.start[axis], box.start[axis]);
      all.size[axis] = end - all.start[axis];
    }
  }

  /// All its readers have been seen, so its own box is known.
  void find_needs(const Node& node) {
    if (cuts_.count(&node) == 0 || leaves_.is_leaf(node)) return;
    Cut& cut = cuts_.at(&node);
    if (node.as<UserFilter>()) {
      cut.box = Box::all_of(node.shape);
      for (const NodePtr& input : node.inputs) need(*input, Box::all_of(input->shape));
      return;
    }
    const auto* reduce = node.as<Reduce>();
    if (reduce && reduce->combine.is_tuple()) std::tie(cut.box.start[0], cut.box.size[0]) = std::pair(0, node.shape[0]);
    Recorder recorder;
    const Exprs counters = recorder.variables(reduce ? reduce->loops : Sizes(), Reduce::kFirstLoopVariable);
    cut.reading = Recorded::from(recorder, root_at(node, recorder, coordinates_in(recorder, cut.box), counters));

    const Recorded& reading = cut.reading;
    Builder bounds;
    Rewriter(reading.formula, bounds, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
      const Term& term = reading.formula[id];
      if (term.op == Op::parameter) return bounds.integer(term.value);
      if (term.op != Op::load) return std::nullopt;
      const NodePtr& source = reading.sources[term.value];
      const Exprs at = rewriter.operands(id);
      Box box = Box::all_of(source->shape);
      for (int axis = 0; axis < count_of(at); ++axis)
        std::tie(box.start[axis], box.size[axis]) = run_of(at[axis].range(), source->shape[axis]);
      need(*source, box);
      return bounds.leaf(Op::load, term.kind, term.value, at, range_in_table(source, at));
    })(reading.root);
  }

  NodePtr make(const NodePtr& node, const Cut& cut) {
    if (leaves_.is_leaf(*node)) {
      part_.steps.push_back({node.get(), Shape(cut.box.size), {}});
      const bool stays = !node->as<Placeholder>() && cut.box == Box::all_of(node->shape);
      return stays ? node : leaves_.supply(node, cut.box);
    }
    if (node->as<UserFilter>()) {
      std::vector<NodePtr> inputs = node->inputs;
      for (NodePtr& input : inputs) input = cuts_.at(input.get()).node;
      return like(*node, node->shape, node->primitive, std::move(inputs));
    }
    Recorded local = in_boxes(cut.reading);
    part_.steps.push_back({node.get(), Shape(cut.box.size), local.formula});
    Node::Primitive primitive;
    if (const auto* reduce = node->as<Reduce>()) {
      primitive = Reduce{std::move(local.formula), local.root, reduce->combine, reduce->loops, reduce->blocking};
    } else {
      const bool names_inputs = node->is(Map::Form::reshape) || node->is(Map::Form::bias);
      primitive = Map{std::move(local.formula), local.root, names_inputs ? Map::Form::other : node->as<Map>()->form};
    }
    const auto made = like(*node, Shape(cut.box.size), std::move(primitive), std::move(local.sources));
    made->meaning = meaning_of(*node, *made);
    return made;
  }

  static std::shared_ptr<Node> like(const Node& original, const Shape& shape, Node::Primitive primitive,
                                    std::vector<NodePtr> inputs) {
    auto node = std::make_shared<Node>(original.name, shape, original.type, std::move(primitive), std::move(inputs));
    node->move_to(original.device);
    node->layer = original.layer;
    node->keeps_fp32 = original.keeps_fp32;
    node->fits_halves = original.fits_halves;
    node->signature = original.signature;
    return node;
  }

  Recorded in_boxes(const Recorded& reading) {
    Recorder recorder;
    const Formula& formula = reading.formula;
    const auto is_load = [&](TermId id) { return formula[id].op == Op::load; };
    const Expr root = Rewriter(formula, recorder, [&](TermId id, Rewriter& rewriter) -> std::optional<Expr> {
      if (!is_load(id)) return std::nullopt;
      const Node& source = *reading.sources[formula[id].value];
      Cut& cut = cuts_.at(&source);
      Exprs at = rewriter.operands(id);
      for (int axis = 0; axis < count_of(at); ++axis) {
        if (cut.box.size[axis] == source.shape[axis]) continue;
        // A position that is looked up gains nothing from a known start, and parts would differ in it.
        const std::vector<TermId> terms = formula.reachable({formula[id].operands[axis]});
        at[axis] = std::none_of(terms.begin(), terms.end(), is_load)
                       ? at[axis] - cut.box.start[axis]
                       : clamp(at[axis] - start_of(recorder, cut, axis), 0, cut.box.size[axis] - 1);
      }
      return recorder.load(cut.node, at);
    })(reading.root);
    return Recorded::from(recorder, root);
  }

  Expr start_of(Recorder& recorder, Cut& cut, int axis) const {
    NodePtr& start = cut.starts[axis];
    if (!start) {
      const std::vector<std::int32_t> value{static_cast<std::int32_t>(cut.box.start[axis])};
      start = leaves_.supply(constant({1}, std::make_shared<Values>(HostSpan(value))), Box::all_of({1}));
    }
    return recorder.load(start, {recorder.integer(0)});
  }

  /// A plain convolution of all its channels is still one, with other padding.
  [[nodiscard]] Node::Meaning meaning_of(const Node& original, const Node& made) const {
    const auto* convolution = std::get_if<Convolution>(&original.meaning);
    if (!convolution || !convolution->plain_padding || original.inputs.size() != 2 || made.inputs.size() != 2)
      return {};
    const int weights = convolution->path_to_weights[0];
    const std::optional<int> number = made.number_of(original.inputs[weights]);
    const Box& from = cuts_.at(original.inputs[1 - weights].get()).box;
    const Box& to = cuts_.at(&original).box;
    if (!number || from.start[0] != to.start[0] || from.size[0] != to.size[0]) return {};
    Sizes padding = *convolution->plain_padding;
    for (std::size_t i = 0; i < padding.size(); ++i) padding[i] += from.start[2 + i] - to.start[2 + i];
    return Convolution{{*number}, padding};
  }

  /// An output that other nodes read too may have more than was asked for.
  NodePtr trimmed(const Node& output, Box box) {
    const Cut& cut = cuts_.at(&output);
    if (cut.box == box) return cut.node;
    for (std::size_t axis = 0; axis < box.start.size(); ++axis) box.start[axis] -= cut.box.start[axis];
    NodePtr node =
        map({"crop", Shape(box.size), output.type, output.keeps_fp32}, [&](Recorder& recorder, const Exprs& /*at*/) {
          return recorder.load(cut.node, coordinates_in(recorder, box));
        });
    part_.steps.push_back({&output, node->shape, node->formula()});
    return node;
  }

  const Leaves& leaves_;
  std::unordered_map<const Node*, Cut> cuts_;  // of the nodes that are needed
  Part part_;
};

}  // namespace

Part part_of(const std::vector<NodePtr>& outputs, const std::vector<Box>& boxes, const Leaves& leaves) {
  return Cutter(leaves).run(outputs, boxes);
}

NodePtr cropped(const NodePtr& node, const Box& box) {
  const NodePtr& origin = without_reshape(node);
  if (has_host_values(*origin)) {
    if (box == Box::all_of(node->shape)) return node;
    const auto data =
        std::make_shared<Node>("data", Shape(box.size), node->type,
                               Data{std::make_shared<Values>(values_in(*fold(origin), node->shape, box))});
    data->stand_in_for(*node);
    return data;
  }
  if (!node->as<Data>()) {
    const auto is_leaf = [](const Node& other) { return other.is_constant() || other.as<Data>(); };
    return part_of({node}, {box}, {is_leaf, cropped}).outputs[0];
  }
  // With its start in parameters, all the boxes of one size share a program.
  return map({"crop", Shape(box.size), node->type}, [&](Recorder& recorder, Exprs at) {
    for (int axis = 0; axis < count_of(at); ++axis) {
      if (box.size[axis] < node->shape[axis])
        at[axis] = at[axis] + clamp(recorder.parameter(box.start[axis]), 0, node->shape[axis] - box.size[axis]);
    }
    return recorder.load(node, at);
  });
}

NodePtr joined(const std::vector<NodePtr>& parts, int axis) {
  if (parts.size() == 1) return parts[0];
  const auto middle = parts.begin() + std::ssize(parts) / 2;
  const NodePtr first = joined({parts.begin(), middle}, axis);
  const NodePtr second = joined({middle, parts.end()}, axis);
  Sizes sizes = sizes_of(first->shape);
  sizes[axis] += second->shape[axis];
  return map({"join", Shape(sizes), first->type}, [&](Recorder& recorder, Exprs at) {
    const Expr is_first = at[axis] < first->shape[axis];
    const Expr value = recorder.load(first, at);
    at[axis] = at[axis] - first->shape[axis];
    return select(is_first, value, recorder.load(second, at));
  });
}

}  // namespace gltensor::graph
