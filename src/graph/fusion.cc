#include "graph/fusion.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "graph/draft.h"

namespace gltensor::graph {
namespace {

// In additions: to store a value and load it again, to start a pass, and to make one more load.
constexpr double kStoreCost = 32;
constexpr double kPassCost = 20000;
constexpr double kLoadCost = 4;
// What may be added to each step of a loop, which has a load and a multiplication of its own.
constexpr double kLoopSlack = 2;

/// Whether a node's values take much more room than what they are computed from, as a broadcast's do.
bool expands(const Node& node) {
  constexpr std::int64_t kSmall = 4096;
  const auto smaller = [&](const NodePtr& input) { return input->shape.elements() < node.shape.elements() / 4; };
  return node.as<Map>() && node.shape.elements() > kSmall &&
         std::all_of(node.inputs.begin(), node.inputs.end(), smaller);
}

/// Whether a reduction would lose more by computing its results one by one than a pass of its own costs.
bool needs_blocking(const Node& node) {
  const auto* reduce = node.as<Reduce>();
  return reduce && reduce->blocking.planes >= 0 &&
         product_of<double>(reduce->loops) * static_cast<double>(node.shape.elements()) * kLoadCost > kPassCost;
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
      stages.push_back(output->as<UserFilter>() ? Stage{.output = output,
                                                        .name = std::string(output->name),
                                                        .sources = output->inputs,
                                                        .stop = Stop::is_filter}
                                                : drafts_.back()->finish());
    }
    return stages;
  }

 private:
  struct Usage {
    std::vector<NodePtr> inputs;
    std::vector<Draft*> loaded_by;
    int consumers = 0;
    std::optional<Stop> stored;  ///< Set if it must be in a texture, whatever that costs.
    bool epilogue = false;       ///< A reduction, or work that can be done for free in the pass of one.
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
    const auto continues = [&](const NodePtr& input) {
      const Usage& before = usages_[input.get()];
      return before.epilogue && before.consumers == 1 && !before.stored && !input->is(Map::Form::stored) &&
             input->shape == node.shape;
    };
    usage.epilogue = !is_leaf(node, options_.hoist) && !node.as<UserFilter>() &&
                     (node.as<Reduce>() || std::any_of(usage.inputs.begin(), usage.inputs.end(), continues));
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
    const double cost = node->formula().cost(node->root());
    double evaluations = 0;
    for (const Draft* draft : usage.loaded_by) {
      if (draft->sources_with(usage.inputs) > options_.most_sources) return Stop::too_many_sources;
      if (!draft->has_room(*node)) return Stop::too_long;
      evaluations += draft->evaluations(*node);
    }
    const auto loops = [](const Draft* draft) { return draft->has_accumulator(); };
    if (usage.epilogue) {
      if (const std::optional<Stop> stop = obstacle_to_takeover(*node, usage, evaluations)) return stop;
    } else if (!node->is(Map::Form::image) || std::any_of(usage.loaded_by.begin(), usage.loaded_by.end(), loops)) {
      const double waste = waste_per_load(*node, usage, cost, evaluations);
      if (!affords(*node, usage, waste)) return Stop::too_costly;
      for (Draft* draft : usage.loaded_by) draft->waste += waste * draft->evaluations(*node);
    }
    for (Draft* draft : usage.loaded_by) join_stage(*draft, node);
    return std::nullopt;
  }

  /// An epilogue has a pass anyway, so it joins only a stage that can take over that whole pass.
  static std::optional<Stop> obstacle_to_takeover(const Node& node, const Usage& usage, double evaluations) {
    const Draft& draft = *usage.loaded_by.front();
    if (usage.loaded_by.size() > 1) return Stop::several_readers;
    if (draft.has_accumulator()) return Stop::reader_has_loop;
    if (draft.loads(node).size() != 1 || evaluations > static_cast<double>(node.shape.elements()))
      return Stop::read_repeatedly;
    if (needs_blocking(node) && !draft.keeps_blocking(node)) return Stop::loses_blocking;
    return std::nullopt;
  }

  /// The arithmetic that each load would repeat, if `node` were computed there.
  static double waste_per_load(const Node& node, const Usage& usage, double cost, double evaluations) {
    const auto is_fetched = [](const NodePtr& input) { return !input->is_constant() || input->shape.elements() > 1; };
    const auto fetched = std::count_if(usage.inputs.begin(), usage.inputs.end(), is_fetched);
    const double repeated = std::max(0.0, 1 - static_cast<double>(node.shape.elements()) / evaluations);
    return (cost + kLoadCost * static_cast<double>(std::max<std::ptrdiff_t>(fetched - 1, 0))) * repeated;
  }

  /// Whether that waste costs each stage less than storing `node` would.
  static bool affords(const Node& node, const Usage& usage, double waste) {
    return waste <= 0 || std::all_of(usage.loaded_by.begin(), usage.loaded_by.end(), [&](const Draft* draft) {
             const auto stored =
                 static_cast<double>(std::max(draft->output()->shape.elements(), node.shape.elements()));
             const double allowance = kPassCost + kStoreCost * stored + kLoopSlack * draft->loop_evaluations();
             return draft->waste + waste * draft->evaluations(node) <= allowance;
           });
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

std::vector<Stage> fuse(const std::vector<NodePtr>& outputs, const FusionOptions& options) {
  return Fuser(options).run(outputs);
}

}  // namespace gltensor::graph
