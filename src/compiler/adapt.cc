// The graph pass that gives reductions another form, where the device or the precision makes that the faster.
#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/winograd.h"
#include "core/format.h"
#include "graph/fold.h"
#include "graph/fusion.h"
#include "graph/pieces.h"
#include "graph/precision.h"
#include "graph/rewrite.h"

namespace gltensor::compiler {
namespace {

using graph::Node;
using graph::NodePtr;

class Adapter {
 public:
  explicit Adapter(Compilation& compilation) : compilation_(compilation) {
    const auto inputs_of = [](const Node& node) { return node.is_constant() ? std::vector<NodePtr>() : node.inputs; };
    for (const NodePtr& node : sorted(compilation.graph.outputs, inputs_of)) {
      const auto* reduce = node->as<graph::Reduce>();
      if (!reduce || node->is_constant()) continue;
      ++twins_[node->signature];
      compilation.least_time += product_of<double>(reduce->loops) * static_cast<double>(node->shape.elements()) *
                                compilation.target.traits.costs.instruction;
    }
  }

  /// Its roundings are several times a half's, so it is only for what the caller has given up to halves.
  [[nodiscard]] NodePtr with_fewer_products(const NodePtr& node, bool is_exact) const {
    // It takes more memory, so it has to be clearly faster.
    constexpr double kClearWin = 0.95;
    if (compilation_.target.traits.has_few_registers) return nullptr;
    if (is_exact || (node->layer && node->layer->in_fp32)) return nullptr;
    // A winner that was measured for the plain form stands, until this form has been tuned too.
    const Tuning& tuning = compilation_.tuning;
    if (tuning.is_measured && !node->signature.empty() &&
        tuning.variant_of(node->signature).name != kVariants[0].name && !tuning.is_measured(winograd_signature(*node)))
      return nullptr;
    return by_winograd(*node, [&](const Winograd& passes) {
      const NodePtr& products = passes[1]->inputs[0];
      return price_of({passes[0], products, passes[2]}, *node) < price_of(reductions_under(node), *node) * kClearWin;
    });
  }

  /// A few fragments with a long loop leave most of a GPU waiting.
  [[nodiscard]] NodePtr in_pieces(const NodePtr& node) const {
    constexpr std::int64_t kShortestPiece = 8;
    // A sum of fewer products is taken for a transform, whose operands may not be halves.
    constexpr std::int64_t kShortestWeightedPiece = 32;
    const auto* reduce = node->as<graph::Reduce>();
    const Costs& costs = compilation_.target.traits.costs;
    if (!reduce || reduce->shortcut || node->shape.elements() > std::int64_t{costs.planes_at_once} * kLanes)
      return nullptr;
    const bool is_dense = reduce->blocking.is_dense;
    const std::int64_t most = product_of(reduce->loops) / (is_dense ? kShortestWeightedPiece : kShortestPiece);
    NodePtr best;
    double least = most < 2 ? 0 : price_of({node}, *node);
    for (std::int64_t pieces = 2; pieces <= most && least > 2 * costs.pass; pieces *= 2) {
      const NodePtr total = graph::in_pieces(*node, pieces);
      const double time = price_of({total->inputs[0], total}, *node);
      if (time >= least) continue;
      best = total;
      least = time;
    }
    return best;
  }

 private:
  /// A convolution, and its pieces if it has any.
  static std::vector<NodePtr> reductions_under(NodePtr node) {
    std::vector<NodePtr> nodes{node};
    while (node->inputs.size() == 1) nodes.insert(nodes.begin(), node = node->inputs[0]);
    return nodes;
  }

  /// The time of a pass for each, and the share of their programs that falls to `original`.
  [[nodiscard]] double price_of(const std::vector<NodePtr>& nodes, const Node& original) const {
    if (original.signature.empty()) return work_out_price(nodes, original);
    std::string kind = original.signature;
    for (const NodePtr& node : nodes) {
      kind += text(" {}", node->shape);
      for (const NodePtr& input : node->inputs)
        kind += has_host_values(*input) ? (input->fits_halves ? 'b' : 'h') : 'g';
    }
    const auto [known, is_new] = prices_.try_emplace(kind);
    return is_new ? known->second = work_out_price(nodes, original) : known->second;
  }

  [[nodiscard]] double work_out_price(const std::vector<NodePtr>& nodes, const Node& original) const {
    // Layers of other sizes may well share them too.
    const auto twins = twins_.find(original.signature);
    const double sharers = 1 + (twins == twins_.end() ? 1 : twins->second);
    std::vector<graph::Stage> stages;
    stages.reserve(nodes.size());
    for (const NodePtr& node : nodes) stages.push_back(stage_of(node));
    const LaneAxes lane_axes = choose_lane_axes(stages, {}, compilation_.target.capabilities);
    double time = 0;
    for (const graph::Stage& stage : stages) {
      const Estimate estimate =
          choose_method(stage, compilation_.texels_of(stage, lane_axes), compilation_.target).estimate;
      time += estimate.time + compilation_.price_of(estimate) / sharers;
    }
    return time;
  }

  const Compilation& compilation_;
  std::unordered_map<std::string, int> twins_;  // how many reductions have each signature
  mutable std::unordered_map<std::string, double> prices_;
};

}  // namespace

void adapt_graph(Compilation& compilation) {
  const Adapter adapter(compilation);
  std::vector<NodePtr>& outputs = compilation.graph.outputs;
  if (compilation.tuning.options.precision == Precision::fp16) {
    const auto exact = graph::needing_fp32(outputs, compilation.graph.repeated);
    outputs = graph::replace_nodes(outputs, [&](const NodePtr& node, const Node& original) {
      return adapter.with_fewer_products(node, exact.count(&original) != 0);
    });
  } else {
    outputs = graph::replace_nodes(
        outputs, [](const NodePtr& node, const Node& /*original*/) { return scale_after_sum(*node); });
  }
  outputs = graph::replace_nodes(
      outputs, [&](const NodePtr& node, const Node& /*original*/) { return adapter.in_pieces(node); });
}

}  // namespace gltensor::compiler
