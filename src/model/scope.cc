#include "model/scope.h"

#include "gltensor/runtime/indexing.h"
#include "runtime/access.h"

namespace gltensor::model {

Items Scope::branch(const Tensor& condition, const Branch& then, const Branch& otherwise) {
  return known_integer(condition) != 0 ? then() : otherwise();
}

std::optional<Items> Scope::defer(const Loop& /*loop*/, std::int64_t /*round*/, const Tensor& /*condition*/,
                                  const Items& /*state*/) {
  return std::nullopt;
}

bool is_constant(const Tensor& x) { return runtime::Access::node(x)->is_constant(); }
bool varies(const Tensor& x) { return runtime::Access::node(x)->varies; }

graph::ValuesPtr known(const Tensor& x) {
  const graph::NodePtr& node = runtime::Access::node(x);
  if (node->shape.elements() == 0)
    fail(ErrorCode::shape_mismatch, "a value is needed from {}, which is empty", x.shape());
  if (node->varies) throw Undecided();  // NOLINT(hicpp-exception-baseclass): no caller of the library meets it
  return runtime::host_values(node);
}

std::vector<Tensor> placeholders_under(const std::vector<Tensor>& tensors) {
  const auto inputs_of = [](const graph::Node& node) {
    return node.varies ? node.inputs : std::vector<graph::NodePtr>();
  };
  std::vector<Tensor> found;
  for (const graph::NodePtr& node : graph::sorted(runtime::Access::nodes(tensors), inputs_of)) {
    if (node->as<graph::Placeholder>()) found.push_back(runtime::Access::tensor(node));
  }
  return found;
}

Tensor settled(const Item& item) {
  return item.rows ? slice(item.tensor, {.axis = item.rows->axis, .stop = known_integer(item.rows->count)})
                   : item.tensor;
}

}  // namespace gltensor::model
