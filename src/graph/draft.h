#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "graph/record.h"
#include "graph/stage.h"

namespace gltensor::graph {

/// A stage while fusion grows it, from its output towards its sources. It starts as a load of its own output, and each
/// node that joins it replaces its loads with its formula.
class Draft {
 public:
  Draft(const NodePtr& output, Stop stop);

  [[nodiscard]] const NodePtr& output() const { return stage_.output; }
  /// The distinct loads of `node` that have not been replaced.
  [[nodiscard]] const std::set<TermId>& loads(const Node& node) const { return open_.at(&node); }
  /// How many values of `node` a run of the stage would compute, if it joined.
  [[nodiscard]] double evaluations(const Node& node) const;
  /// How many steps its loop takes in all, counting once those that share their loads.
  [[nodiscard]] double loop_evaluations() const { return loop_evaluations_; }
  [[nodiscard]] bool has_accumulator() const { return stage_.loop.has_value(); }
  /// Whether its one load of a `Reduce` leaves neighbours along the blocked axes side by side.
  [[nodiscard]] bool keeps_blocking(const Node& node) const;
  /// How many textures it would read if a node with these inputs joined.
  [[nodiscard]] std::ptrdiff_t sources_with(const std::vector<NodePtr>& inputs) const;
  /// Whether the shader would stay within bounds if `node` joined.
  [[nodiscard]] bool has_room(const Node& node) const;

  /// Replaces the loads of `node`, and returns the nodes that the stage loads now and did not before.
  std::vector<const Node*> absorb(const NodePtr& node);
  Stage finish();

  /// Arithmetic that it repeats because of fusion, in additions.
  double waste = 0;

 private:
  Expr load(const NodePtr& source, const Exprs& at);
  Expr substitute(const Node& node, const Formula& formula, TermId root, const Exprs& at);
  Expr expand(const NodePtr& node, const Exprs& at);
  [[nodiscard]] bool in_loop(TermId id) const;

  Stage stage_;
  Recorder recorder_;
  std::unordered_map<const Node*, std::set<TermId>> open_;
  std::unordered_map<TermId, TermId> replacements_;
  std::vector<const Node*> new_sources_;
  std::vector<const Node*> nodes_;  // from the output back
  bool has_image_steps_ = false;
  double cost_ = 0;
  double loop_evaluations_ = 0;
};

}  // namespace gltensor::graph
