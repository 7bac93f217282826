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
    for (const NodePtr& output : outputs) facts_[output.get()].stored = true;
    for (const NodePtr& node : order) note_epilogue(*node);
    std::for_each(order.rbegin(), order.rend(), [&](const NodePtr& node) { place(node); });

    std::vector<Stage> stages;
    for (; !drafts_.empty(); drafts_.pop_back()) {
      const NodePtr& output = drafts_.back()->output();
      stages.push_back(output->as<UserFilter>() ? Stage{output, std::string(output->name), {}, output->inputs}
                                                : drafts_.back()->finish());
    }
    return stages;
  }

 private:
  struct Facts {
    std::vector<NodePtr> inputs;
    std::vector<Draft*> loaded_by;
    int consumers = 0;
    bool stored = false;    ///< Must be in a texture.
    bool epilogue = false;  ///< A reduction, or work that can be done for free in the pass of one.
  };

  const std::vector<NodePtr>& survey(const Node& node) {
    Facts& facts = facts_[&node];
    if (is_leaf(node, options_.hoist)) return facts.inputs;
    facts.inputs = node.inputs;
    for (const NodePtr& input : facts.inputs) ++facts_[input.get()].consumers;
    return facts.inputs;
  }

  void note_epilogue(const Node& node) {
    Facts& facts = facts_[&node];
    const auto continues = [&](const NodePtr& input) {
      const Facts& before = facts_[input.get()];
      return before.epilogue && before.consumers == 1 && !before.stored && !input->is(Map::Form::stored) &&
             input->shape == node.shape;
    };
    facts.epilogue = !is_leaf(node, options_.hoist) && !node.as<UserFilter>() &&
                     (node.as<Reduce>() || std::any_of(facts.inputs.begin(), facts.inputs.end(), continues));
  }

  void place(const NodePtr& node) {
    const Facts& facts = facts_[node.get()];
    if (is_leaf(*node, options_.hoist) || (facts.loaded_by.empty() && !facts.stored)) return;
    if (!facts.stored && !node->as<UserFilter>() && should_join(*node, facts)) {
      for (Draft* draft : facts.loaded_by) join_stage(*draft, node);
      return;
    }
    Draft& draft = *drafts_.emplace_back(std::make_unique<Draft>(node));
    if (!node->as<UserFilter>()) return join_stage(draft, node);
    for (const NodePtr& input : node->inputs) facts_[input.get()].stored = true;
  }

  void join_stage(Draft& draft, const NodePtr& node) {
    for (const Node* source : draft.absorb(node)) facts_[source].loaded_by.push_back(&draft);
  }

  bool should_join(const Node& node, const Facts& facts) const {
    if (!options_.fuse || node.is(Map::Form::stored)) return false;
    const Map* map = node.as<Map>();
    const auto* reduce = node.as<Reduce>();
    const Formula* formula = map ? &map->formula : (reduce ? &reduce->formula : nullptr);
    const std::size_t terms = formula ? formula->terms.size() : 0;
    const double cost = formula ? formula->cost(map ? map->result : reduce->body) : 0;
    double evaluations = 0;
    for (const Draft* draft : facts.loaded_by) {
      if (!draft->has_room(node, facts.inputs, terms, cost, options_.most_sources)) return false;
      evaluations += draft->evaluations(node);
    }
    const auto elements = static_cast<double>(node.shape.elements());
    const auto loops = [](const Draft* draft) { return draft->has_accumulator(); };
    const bool always =
        node.is(Map::Form::image) && std::none_of(facts.loaded_by.begin(), facts.loaded_by.end(), loops);
    if (!facts.epilogue) return always || affords(node, facts, cost, evaluations);

    // It has a pass anyway, so it joins only a stage that can take over that whole pass.
    const Draft& draft = *facts.loaded_by.front();
    return facts.loaded_by.size() == 1 && draft.loads(node).size() == 1 && !draft.has_accumulator() &&
           evaluations <= elements && (!needs_blocking(node) || draft.keeps_blocking(node));
  }

  /// Whether computing `node` again at each load costs less than storing it. If so, the stages are charged for it.
  static bool affords(const Node& node, const Facts& facts, double cost, double evaluations) {
    const auto elements = static_cast<double>(node.shape.elements());
    const auto is_fetched = [](const NodePtr& input) { return !input->is_constant() || input->shape.elements() > 1; };
    const auto fetched = std::count_if(facts.inputs.begin(), facts.inputs.end(), is_fetched);
    const double repeated = std::max(0.0, 1 - elements / evaluations);
    const double each = (cost + kLoadCost * static_cast<double>(std::max<std::ptrdiff_t>(fetched - 1, 0))) * repeated;
    for (const Draft* draft : facts.loaded_by) {
      const auto results = static_cast<double>(draft->output()->shape.elements());
      const double allowance =
          kPassCost + kStoreCost * std::max(results, elements) + kLoopSlack * draft->loop_evaluations();
      if (each > 0 && draft->waste + each * draft->evaluations(node) > allowance) return false;
    }
    for (Draft* draft : facts.loaded_by) draft->waste += each * draft->evaluations(node);
    return true;
  }

  const FusionOptions& options_;
  std::unordered_map<const Node*, Facts> facts_;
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
