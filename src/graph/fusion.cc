#include "graph/fusion.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "graph/draft.h"

namespace gltensor::graph {
namespace {

/// Whether a node's values take much more room than what they are computed from, as a broadcast's do.
bool expands(const Node& node) {
  constexpr std::int64_t kSmall = 4096;
  const auto smaller = [&](const NodePtr& input) { return input->shape.elements() < node.shape.elements() / 4; };
  return node.as<Map>() && node.shape.elements() > kSmall &&
         std::all_of(node.inputs.begin(), node.inputs.end(), smaller);
}

/// Whether each of a map's values is one of its inputs' as it stands.
bool only_moves(const Node& map) {
  const std::vector<Term>& terms = map.formula().terms;
  return std::all_of(terms.begin(), terms.end(), [](const Term& term) {
    return term.kind != Kind::floating || term.op == Op::load || term.op == Op::literal || term.op == Op::select;
  });
}

/// Whether a reduction would lose more by computing its results one by one than a pass of its own costs.
bool needs_blocking(const Node& reduction) {
  constexpr double kFewSteps = 5000;
  const Reduce& reduce = *reduction.as<Reduce>();
  return reduce.blocking.planes >= 0 &&
         product_of<double>(reduce.loops) * static_cast<double>(reduction.shape.elements()) > kFewSteps;
}

/// Visits the nodes from the outputs back, so that all the stages that load a node are known when its turn comes.
/// It then either joins them all, or starts a stage of its own.
class Fuser {
 public:
  explicit Fuser(const FusionOptions& options) : options_(options) {}

  std::vector<Stage> run(const std::vector<NodePtr>& outputs) {
    const std::vector<NodePtr> order = sorted(outputs, [&](const Node& node) { return survey(node); });
    for (const NodePtr& output : outputs) usages_[output.get()].stored = Stop::output;
    for (const NodePtr& node : order) note_epilogue(*node);
    std::for_each(order.rbegin(), order.rend(), [&](const NodePtr& node) { place(node); });

    std::vector<Stage> stages;
    for (; !drafts_.empty(); drafts_.pop_back()) {
      const NodePtr& output = drafts_.back()->output();
      stages.push_back(
          output->as<UserFilter>()
              ? Stage{.output = output, .nodes = {output.get()}, .sources = output->inputs, .stop = Stop::is_filter}
              : drafts_.back()->finish());
    }
    return stages;
  }

 private:
  struct Usage {
    std::vector<NodePtr> inputs;
    std::vector<Draft*> loaded_by;
    int consumers = 0;
    std::optional<Stop> stored;       ///< Set if it must be in a texture, whatever that costs.
    const Node* reduction = nullptr;  ///< Itself, or one in whose pass it can be computed for free.
  };

  const std::vector<NodePtr>& survey(const Node& node) {
    Usage& usage = usages_[&node];
    if (is_leaf(node, options_.hoist)) return usage.inputs;
    usage.inputs = node.inputs;
    for (const NodePtr& input : usage.inputs) ++usages_[input.get()].consumers;
    return usage.inputs;
  }

  void note_epilogue(const Node& node) {
    Usage& usage = usages_[&node];
    if (is_leaf(node, options_.hoist) || node.as<UserFilter>()) return;
    if (node.as<Reduce>()) usage.reduction = &node;
    for (const NodePtr& input : usage.inputs) {
      const Usage& before = usages_[input.get()];
      const bool continues =
          before.consumers == 1 && !before.stored && !input->is(Map::Form::stored) && input->shape == node.shape;
      if (continues && !usage.reduction) usage.reduction = before.reduction;
    }
  }

  void place(const NodePtr& node) {
    const Usage& usage = usages_[node.get()];
    if (is_leaf(*node, options_.hoist) || (usage.loaded_by.empty() && !usage.stored)) return;
    const std::optional<Stop> stop = try_to_join(node, usage);
    if (!stop) return;
    Draft& draft = *drafts_.emplace_back(std::make_unique<Draft>(node, *stop));
    if (!node->as<UserFilter>()) return join_stage(draft, node);
    for (const NodePtr& input : node->inputs) {
      std::optional<Stop>& stored = usages_[input.get()].stored;
      stored = stored.value_or(Stop::read_by_filter);
    }
  }

  void join_stage(Draft& draft, const NodePtr& node) {
    for (const Node* source : draft.absorb(node)) usages_[source].loaded_by.push_back(&draft);
  }

  /// Makes `node` part of all the stages that load it, or else says why not.
  std::optional<Stop> try_to_join(const NodePtr& node, const Usage& usage) {
    if (usage.stored) return usage.stored;
    if (node->as<UserFilter>()) return Stop::is_filter;
    if (!options_.fuse) return Stop::fusion_off;
    if (node->is(Map::Form::stored)) return Stop::compared;
    for (const Draft* draft : usage.loaded_by) {
      if (draft->sources_with(usage.inputs) > options_.most_sources) return Stop::too_many_sources;
      if (!draft->has_room(*node)) return Stop::too_long;
    }
    if (const auto stop = usage.reduction ? obstacle_to_takeover(*node, usage) : obstacle_to_map(*node, usage))
      return stop;
    for (Draft* draft : usage.loaded_by) join_stage(*draft, node);
    return std::nullopt;
  }

  /// Whether its readers would compute more values than it has.
  static bool is_repeated(const Node& node, const Usage& usage) {
    std::int64_t values = 0;
    for (const Draft* draft : usage.loaded_by) values += draft->places(node) * draft->output()->shape.elements();
    return values > node.shape.elements();
  }

  /// An epilogue has a pass anyway, so it joins only a stage that can take over that whole pass.
  static std::optional<Stop> obstacle_to_takeover(const Node& node, const Usage& usage) {
    const Draft& draft = *usage.loaded_by.front();
    if (usage.loaded_by.size() > 1) return Stop::several_readers;
    if (draft.has_accumulator()) return Stop::reader_has_loop;
    if (draft.places(node) != 1 || is_repeated(node, usage)) return Stop::read_repeatedly;
    if (needs_blocking(*usage.reduction) && !draft.keeps_blocking(node, usage.reduction->blocking()))
      return Stop::loses_blocking;
    return std::nullopt;
  }

  static std::optional<Stop> obstacle_to_map(const Node& node, const Usage& usage) {
    const auto loops = [&](const Draft* draft) { return draft->loads_in_loop(node); };
    if (std::any_of(usage.loaded_by.begin(), usage.loaded_by.end(), loops)) return Stop::too_costly;
    // A chain of image steps is one pass, with the crops, flips and pads between them.
    const auto is_chain = [](const Draft* draft) { return draft->has_image_steps(); };
    const bool is_link = node.is(Map::Form::image) ||
                         (only_moves(node) && std::all_of(usage.loaded_by.begin(), usage.loaded_by.end(), is_chain));
    return is_repeated(node, usage) && !is_link ? std::optional(Stop::too_costly) : std::nullopt;
  }

  const FusionOptions& options_;
  std::unordered_map<const Node*, Usage> usages_;
  std::vector<std::unique_ptr<Draft>> drafts_;
};

}  // namespace

bool is_leaf(const Node& node, bool hoist) {
  if (node.as<Data>() || node.as<Placeholder>()) return true;
  return (node.is_constant() || (hoist && !node.varies)) && !expands(node);
}

Stage stage_of(const NodePtr& node) {
  Draft draft(node, Stop::output);
  draft.absorb(node);
  return draft.finish();
}

std::vector<Stage> fuse(const std::vector<NodePtr>& outputs, const FusionOptions& options) {
  return Fuser(options).run(outputs);
}

}  // namespace gltensor::graph
