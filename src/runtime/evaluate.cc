#include "runtime/evaluate.h"

#include <algorithm>

#include "core/timing.h"
#include "graph/fold.h"
#include "graph/parts.h"
#include "graph/precision.h"
#include "graph/wide_integers.h"
#include "runtime/tiled_run.h"
#include "runtime/tuning_cache.h"

namespace gltensor::runtime {
namespace {

using graph::NodePtr;

/// Joins the pieces that start alike before `axis`. A piece that starts inside the one before it repeats its end.
template <class Iterator>
NodePtr joined_from(Iterator first, Iterator last, int axis) {
  if (std::next(first) == last) return first->second;
  std::vector<NodePtr> rows;
  for (std::int64_t end = 0; first != last;) {
    const std::int64_t start = first->first[axis];
    const Iterator next = std::find_if(first, last, [&](const auto& piece) { return piece.first[axis] != start; });
    if (start == end) end += rows.emplace_back(joined_from(first, next, axis + 1))->shape[axis];
    first = next;
  }
  return graph::joined(rows, axis);
}

class CompilingEvaluator final : public Evaluator {
 public:
  [[nodiscard]] graph::ValuesPtr fold(const NodePtr& node) const override { return graph::fold(node); }

  [[nodiscard]] NodePtr compute(const NodePtr& node) const override {
    return evaluate(*node->device, {node}, {}, {})[0];
  }

  void compute_into(const TexturePtr& texture, const compiler::Layout& layout, const NodePtr& node,
                    const graph::Box* box, const compiler::Tuning& tuning) const override {
    NodePtr wanted = box ? cropped(node, *box) : node;
    if (wanted->type == DataType::int64) wanted = words_of(wanted);
    if (texture->storage().value_type == DataType::float32) wanted = kept_in_fp32(wanted);
    evaluate(texture->device(), {wanted}, {layout}, tuning, {texture});
  }

  [[nodiscard]] NodePtr join(const std::map<graph::Sizes, NodePtr>& pieces) const override {
    return compute(joined_from(pieces.begin(), pieces.end(), 0));
  }
};

}  // namespace

const Evaluator& evaluator() {
  static constexpr CompilingEvaluator kEvaluator;
  return kEvaluator;
}

std::vector<NodePtr> evaluate(gl::Device& device, const std::vector<NodePtr>& nodes,
                              const std::vector<std::optional<compiler::Layout>>& layouts,
                              const compiler::Tuning& tuning, const std::vector<TexturePtr>& destinations) {
  const auto blueprint = timed(device.stats().seconds_planning, [&] {
    return compiler::compile({.outputs = nodes, .layouts = layouts}, device.target(),
                             device.service<TuningCache>().complete(tuning));
  });
  return run_once(device, blueprint, destinations);
}

std::vector<NodePtr> evaluate_within_budget(gl::Device& device, const std::vector<NodePtr>& nodes,
                                            const PlanOptions& options) {
  const auto compiled = timed(device.stats().seconds_planning, [&] {
    return compile_within_budget({.outputs = nodes}, device.target(),
                                 device.service<TuningCache>().complete({options}));
  });
  if (const auto* blueprint = std::get_if<compiler::Blueprint>(&compiled)) return run_once(device, *blueprint);
  TiledRun run(device, std::get<compiler::Tiling>(compiled), {options}, {}, &evaluator());
  run.advance(INT64_MAX);
  std::vector<NodePtr> results;
  for (std::size_t i = 0; i < nodes.size(); ++i) results.push_back(run.output(i));
  return results;
}

}  // namespace gltensor::runtime
