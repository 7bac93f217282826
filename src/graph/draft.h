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
  /// Whether it would compute `node`'s values in its loop, where they are the more costly, if that joined.
  [[nodiscard]] bool loads_in_loop(const Node& node) const;
  /// At how many places it loads `node`. The members of a tuple are at one place.
  [[nodiscard]] std::int64_t places(const Node& node) const;
  [[nodiscard]] bool has_accumulator() const { return stage_.loop.has_value(); }
  [[nodiscard]] bool has_image_steps() const { return has_image_steps_; }
  /// Whether its one load of `node` leaves neighbours along the blocked axes side by side.
  [[nodiscard]] bool keeps_blocking(const Node& node, Blocking blocking) const;
  /// How many textures it would read if a node with these inputs joined.
  [[nodiscard]] std::ptrdiff_t sources_with(const std::vector<NodePtr>& inputs) const;
  /// Whether the shader would stay within bounds if `node` joined.
  [[nodiscard]] bool has_room(const Node& node) const;

  /// Replaces the loads of `node`, and returns the nodes that the stage loads now and did not before.
  std::vector<const Node*> absorb(const NodePtr& node);
  Stage finish();

 private:
  Expr load(const NodePtr& source, const Exprs& at);
  Expr substitute(const Node& node, TermId root, const Exprs& at);
  Expr expand(const Node& node, const Exprs& at);
  Expr take_loop(const Node& node, Exprs at);

  Stage stage_;  // its nodes go from the output back
  Recorder recorder_;
  std::unordered_map<const Node*, std::set<TermId>> open_;
  std::unordered_map<TermId, TermId> replacements_;
  std::vector<const Node*> new_sources_;
  bool has_image_steps_ = false;
  double cost_ = 0;
};

}  // namespace gltensor::graph
