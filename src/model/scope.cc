#include "model/scope.h"

#include "gltensor/runtime/indexing.h"
#include "runtime/access.h"

namespace gltensor::model {

bool is_constant(const Tensor& x) { return runtime::Access::node(x)->is_constant(); }
bool varies(const Tensor& x) { return runtime::Access::node(x)->varies; }

graph::ValuesPtr known(const Tensor& x) {
  const graph::NodePtr& node = runtime::Access::node(x);
  if (node->shape.elements() == 0)
    fail(ErrorCode::shape_mismatch, "a value is needed from {}, which is empty", x.shape());
  if (node->varies) throw Undecided();  // NOLINT(hicpp-exception-baseclass): no caller of the library meets it
  return runtime::host_values(node);
}

Tensor settled(const Item& item) {
  return item.rows ? slice(item.tensor, {.axis = item.rows->axis, .stop = known_integer(item.rows->count)})
                   : item.tensor;
}

}  // namespace gltensor::model
