// Graphs and stages as text, for people.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "graph/stage.h"

namespace gltensor::graph {

/// It calls each node `%N`, and keeps those names from one listing to the next. A result's coordinates are `i0`, `i1`
/// and so on, and the counters of its loops `k0`, `k1` and so on.
class Printer {
 public:
  std::string name_of(const NodePtr& node);
  /// All that `outputs` need. A constant is one line, however it is made.
  std::string print_graph(const std::vector<NodePtr>& outputs);
  std::string print_stage(const Stage& stage);

 private:
  std::string heading(const NodePtr& node, std::string_view name, const std::vector<std::string>& layers);
  std::string print_node(const NodePtr& node);
  /// Lines for the terms that are shared or long, and then one that starts with `lead`.
  std::string print_formula(const Formula& formula, TermId root, const std::vector<NodePtr>& sources,
                            std::string_view lead);

  // It holds the nodes, so that no later one can have the address of an earlier one.
  std::unordered_map<NodePtr, std::size_t> numbers_;
};

}  // namespace gltensor::graph
