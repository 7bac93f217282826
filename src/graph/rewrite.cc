#include "graph/rewrite.h"

#include <array>
#include <unordered_map>

namespace gltensor::graph {
namespace {

constexpr std::array kRules{fold_batch_norm};

}  // namespace

std::vector<NodePtr> replace_nodes(const std::vector<NodePtr>& outputs, const Replace& replace) {
  std::unordered_map<const Node*, NodePtr> replacements;
  const auto replaced = [&](std::vector<NodePtr> nodes) {
    for (NodePtr& node : nodes) {
      if (const auto found = replacements.find(node.get()); found != replacements.end()) node = found->second;
    }
    return nodes;
  };
  const auto inputs_of = [](const Node& node) { return node.is_constant() ? std::vector<NodePtr>() : node.inputs; };
  for (const NodePtr& original : sorted(outputs, inputs_of)) {
    if (original->is_constant()) continue;
    std::vector<NodePtr> inputs = replaced(original->inputs);
    NodePtr node = inputs == original->inputs ? original : original->with_inputs(std::move(inputs));
    if (NodePtr better = replace(node, *original)) node = std::move(better);
    if (node != original) replacements.emplace(original.get(), std::move(node));
  }
  return replaced(outputs);
}

std::vector<NodePtr> rewrite(const std::vector<NodePtr>& outputs) {
  return replace_nodes(outputs, [](NodePtr node, const Node& /*original*/) {
    for (const auto rule : kRules) {
      if (NodePtr better = rule(*node)) node = std::move(better);
    }
    return node;
  });
}

}  // namespace gltensor::graph
