#include "model/rows.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/access.h"

namespace gltensor::model {
namespace {

using graph::Node;
using graph::NodePtr;
using RowsOf = std::unordered_map<const Node*, std::optional<Rows>>;

bool are_same(const Rows& a, const Rows& b) {
  return a.axis == b.axis && runtime::Access::node(a.count) == runtime::Access::node(b.count);
}

/// Notes the rows of a node whose inputs have been noted. False if it mixes them.
bool follow(const Node& node, RowsOf& known) {
  std::optional<Rows> own;
  const auto has_rows = [&](const NodePtr& input) { return known[input.get()].has_value(); };
  if (std::none_of(node.inputs.begin(), node.inputs.end(), has_rows)) return true;
  if (node.as<graph::UserFilter>()) return false;
  const graph::Formula& formula = node.formula();
  for (const graph::Term& load : formula.terms) {
    if (load.op != graph::Op::load) continue;
    const Node& source = *node.inputs[load.value];
    const std::optional<Rows>& rows = known[&source];
    if (!rows) continue;
    const graph::Term& row = formula[load.operands[rows->axis]];
    if (row.op != graph::Op::variable || row.value >= node.shape.rank()) return false;
    const Rows found{static_cast<int>(row.value), rows->count};
    if (node.shape[found.axis] != source.shape[rows->axis] || (own && !are_same(*own, found))) return false;
    own = found;
  }
  known[&node] = own;
  return own.has_value();
}

}  // namespace

bool pass_rows_on(const Items& inputs, Items& results) {
  RowsOf known;
  for (Item input : inputs) {
    input.for_each_tensor([&](const Tensor& x) { known.try_emplace(runtime::Access::node(x).get()); });
    if (input.rows) known[runtime::Access::node(input.tensor).get()] = input.rows;
  }
  const RowsOf given = known;
  const auto is_new = [&](const Node& node) { return given.count(&node) == 0; };
  for (Item& result : results) {
    if (!result) continue;
    if (result.sequence || !result.many_axes.empty()) return false;
    const NodePtr root = runtime::Access::node(result.tensor);
    // An empty result, or a constant one, has lost the trace of how many rows it should have.
    if (root->is_constant()) return false;
    bool has_padded_input = false;
    const auto inputs_of = [&](const Node& node) {
      return is_new(node) && !node.is_constant() ? node.inputs : std::vector<NodePtr>();
    };
    for (const NodePtr& node : graph::sorted({root}, inputs_of)) {
      if (is_new(*node) && !node->is_constant() && !follow(*node, known)) return false;
      has_padded_input |= known[node.get()].has_value();
    }
    // An operator may look through one of its inputs, to what that was made from.
    if (!has_padded_input || (result.rows && given.count(root.get()) == 0)) return false;
    result.rows = known[root.get()];
    result.forget_origin();
    // Or else the next reshape would look through it.
    if (root->is(graph::Map::Form::reshape)) result.tensor = runtime::Access::tensor(graph::copy_of(root));
  }
  return true;
}

}  // namespace gltensor::model
