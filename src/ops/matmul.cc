#include "gltensor/runtime/convolution.h"
#include "ops/support.h"

namespace gltensor {

using namespace ops;

Tensor matmul(const Tensor& a, const Tensor& b) {
  const Call op("matmul");
  const NodePtr left = op.node(a, Accepts::numbers, 1);
  const NodePtr right = op.node(b, Accepts::numbers, 1);
  op.require_same_type(left, right);
  const bool has_rows = left->shape.rank() > 1;
  const bool has_columns = right->shape.rank() > 1;
  const std::int64_t depth = left->shape[-1];
  if (depth != right->shape[has_columns ? -2 : -1]) {
    op.fail(ErrorCode::shape_mismatch, "the rows of {} and the columns of {} differ in length", left->shape,
            right->shape);
  }
  const auto batch_of = [](const Shape& shape) {
    return Shape(graph::span_of(shape).first(std::max(shape.rank() - 2, 0)));
  };
  const std::string subject = text("matmul of {} and {}", left->shape, right->shape);
  Sizes sizes = sizes_of(Call(subject).broadcast({batch_of(left->shape), batch_of(right->shape)}));
  const int batch_axes = count_of(sizes);
  if (has_rows) sizes.push_back(left->shape[-2]);
  if (has_columns) sizes.push_back(right->shape[-1]);

  const auto product = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    Exprs row(at.begin(), at.begin() + batch_axes + (has_rows ? 1 : 0));
    Exprs column(at.begin(), at.begin() + batch_axes);
    row.push_back(counters[0]);
    column.push_back(counters[0]);
    if (has_columns) column.push_back(at.back());
    return recorder.broadcast(left, row) * recorder.broadcast(right, column);
  };
  graph::Blocking blocking;
  if (has_columns && sizes.back() > 1) {
    blocking = {count_of(sizes) - 1, has_rows && left->shape[-2] > 1 ? batch_axes : -1, true};
  }
  const std::string signature = text("matmul {} {} {}", left->type, left->shape, right->shape);
  return tensor(
      graph::reduce({op.name(), op.shape(sizes), left->type, false, signature}, Op::add, {depth}, product, blocking));
}

}  // namespace gltensor
