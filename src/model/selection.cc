#include "model/selection.h"

#include <algorithm>
#include <bit>

#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// For each of `count` numbers from 0, how many of a rising list are at most that. A shader cannot write to where it
/// likes, so each result looks for its source.
Tensor ranks_in(const Tensor& rising, std::int64_t count) {
  const graph::NodePtr& list = runtime::Access::node(rising);
  const std::int64_t size = list->shape[0];
  return runtime::Access::tensor(graph::map({"search", {count}, DataType::int32}, [&](graph::Recorder& recorder,
                                                                                      const graph::Exprs& at) {
    graph::Expr found = recorder.integer(0);
    for (auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size))); step > 0; step /= 2) {
      const graph::Expr further = min(found + step, size);
      found = select(recorder.load(list, {further - 1}) <= at[0], further, found);
    }
    return min(found, size - 1);
  }));
}

/// The positions that sort a list, with equal values in their order.
Tensor order_of(const Tensor& x) { return as_int(top_k(x, x.shape()[0], {.largest = false}).indices); }

}  // namespace

Item positions_of(const Tensor& flags, std::int64_t most) {
  const std::int64_t size = flags.shape()[0];
  if (size == 0 || most == 0) return full({0}, 0, DataType::int32);
  const Tensor seen = cumsum(as_int(flags), 0);
  // A formula does not show which of its axes has the size 1.
  const std::int64_t bound = std::min(size, most);
  return {ranks_in(seen, std::max<std::int64_t>(bound, 2)), {0, minimum(element(seen, 0, size - 1), bound)}};
}

Item coordinates_of(const Tensor& x) {
  Item found = positions_of(reshape(cast(x, DataType::boolean), x.shape().elements()));
  std::vector<std::int32_t> strides;
  std::vector<std::int32_t> sizes;
  std::int64_t stride = x.shape().elements();
  for (const std::int64_t size : x.shape()) {
    sizes.push_back(static_cast<std::int32_t>(size));
    strides.push_back(static_cast<std::int32_t>(stride = size == 0 ? 0 : stride / size));
  }
  const Shape axes{x.shape().rank()};
  found.tensor = cast(mod(unsqueeze(found.tensor, 1) / Tensor::constant(axes, strides), Tensor::constant(axes, sizes)),
                      DataType::int64);
  return found;
}

Distinct distinct_rows(const Tensor& x, bool sorted) {
  constexpr std::int64_t kWidestRow = 64;
  const std::int64_t size = x.shape()[0];
  if (x.shape()[1] > kWidestRow)
    fail(ErrorCode::limit_exceeded, "each slice has {} values; the limit is {}", x.shape()[1], kWidestRow);
  Tensor order = positions(size);
  if (size == 0) return {order, order, order};
  const Tensor values = x.type() == DataType::boolean ? as_int(x) : keep_fp32(x);
  for (std::int64_t column = x.shape()[1]; column-- > 0;)
    order = gather(order, order_of(gather(element(values, 1, column), order)));

  const Tensor rows = gather(values, order);
  const Tensor is_new =
      concat({full({1}, 1, DataType::boolean), max(slice(rows, {0, 1}) != slice(rows, {0, 0, -1}), 1)});
  const Item starts = positions_of(is_new);
  const Rows& found = starts.rows.value();
  const Tensor slots = positions(starts.tensor.shape()[0]);
  const Tensor ends =
      where(slots + 1 < found.count, concat({slice(starts.tensor, {0, 1}), full({1}, 0, DataType::int32)}), size);
  Distinct distinct{{gather(order, starts.tensor), found},
                    {ends - starts.tensor, found},
                    gather(cumsum(as_int(is_new), 0) - 1, order_of(order))};
  if (sorted) return distinct;
  const Tensor by_arrival = order_of(where(slots < found.count, distinct.first.tensor, size));
  return {{gather(distinct.first.tensor, by_arrival), found},
          {gather(distinct.counts.tensor, by_arrival), found},
          gather(order_of(by_arrival), distinct.inverse)};
}

}  // namespace gltensor::model
