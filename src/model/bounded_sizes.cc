#include "model/bounded_sizes.h"

#include <algorithm>

#include "model/lowering.h"
#include "model/rows.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

bool is_same_count(const Tensor& a, const Tensor& b) { return runtime::Access::node(a) == runtime::Access::node(b); }

/// The positions in the list that hold the count.
Sizes counted_in(const BoundedSizes& sizes) {
  Sizes found;
  if (sizes.padded.shape().elements() == 0) return found;
  const graph::ValuesPtr differs = known(sizes.padded != sizes.longer);
  for (std::int64_t i = 0; i < sizes.padded.shape().elements(); ++i) {
    if (differs->get(i) != 0) found.push_back(i);
  }
  return found;
}

std::optional<Items> as_results(const BoundedSizes& sizes) {
  const DataType type = sizes.padded.type();
  if (type != DataType::int32 && type != DataType::int64) return std::nullopt;
  if (counted_in(sizes).empty()) return Items{sizes.padded};
  Item result = where(sizes.padded != sizes.longer, cast(sizes.count, type), sizes.padded);
  result.sizes = sizes;
  return Items{result};
}

std::optional<Items> read_sizes(const Layer& layer, const Item& x, Scope& scope) {
  if (!x.rows || !varies(x.rows->count)) return std::nullopt;
  const auto with_more_rows = [&, axis = x.rows->axis](int more) {
    Sizes sizes = sizes_of(x.tensor);
    sizes[axis] += more;
    Items outline{runtime::Access::placeholder(Shape(sizes), x.tensor.type())};
    return layer.lower(outline, scope)[0].tensor;
  };
  return as_results({with_more_rows(0), with_more_rows(1), x.rows->count});
}

std::optional<Items> move_sizes(const Layer& layer, const Items& inputs, Scope& scope) {
  const auto has_sizes = [](const Item& input) { return input.sizes.has_value(); };
  if (std::none_of(inputs.begin(), inputs.end(), has_sizes)) return std::nullopt;
  Items padded = inputs;
  Items longer = inputs;
  Tensor count;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<BoundedSizes>& sizes = inputs[i].sizes;
    if (!sizes && (inputs[i].rows || inputs[i].sequence || (inputs[i].tensor && !is_constant(inputs[i].tensor))))
      return std::nullopt;
    if (!sizes) continue;
    if ((i > 0 && layer.sizing != Sizing::joins) || (count && !is_same_count(count, sizes->count))) return std::nullopt;
    padded[i] = sizes->padded;
    longer[i] = sizes->longer;
    count = sizes->count;
  }
  return as_results({layer.lower(padded, scope)[0].tensor, layer.lower(longer, scope)[0].tensor, count});
}

std::optional<Items> apply_sizes(const Layer& layer, Items inputs, Scope& scope) {
  if (inputs.size() != 2) return std::nullopt;
  const std::optional<Rows> rows = inputs[0].rows;
  const std::optional<BoundedSizes> sizes = inputs[1].sizes;
  if (!rows || !sizes || !is_same_count(rows->count, sizes->count)) return std::nullopt;
  inputs[1] = sizes->padded;
  Items results = layer.lower(inputs, scope);
  if (!pass_rows_on(inputs, results) || !results[0].rows || counted_in(*sizes) != Sizes{results[0].rows->axis})
    return std::nullopt;
  return results;
}

}  // namespace

std::optional<Items> lower_with_bounds(const Layer& layer, const Items& inputs, Scope& scope) {
  try {
    switch (layer.sizing) {
      case Sizing::none: return std::nullopt;
      case Sizing::reads: return read_sizes(layer, inputs[0], scope);
      case Sizing::applies: return apply_sizes(layer, inputs, scope);
      default: return move_sizes(layer, inputs, scope);
    }
  } catch (const Error&) {
    return std::nullopt;  // if the padding is not the cause, it comes again without
  }
}

}  // namespace gltensor::model
