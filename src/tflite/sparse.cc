// A sparse tensor is a tree with a level for each axis, and one more for each axis that is cut into blocks. A level
// has all its children, or lists those that it has as compressed rows do.
#include "tflite/sparse.h"

#include <algorithm>
#include <numeric>

#include "core/format.h"
#include "tflite/fields.h"

namespace gltensor::tflite {
namespace {

using Indices = std::vector<std::int64_t>;

struct Level {
  std::int64_t size = 0;
  std::int64_t stride = 0;
  bool is_compressed = false;
  Indices segments{};
  Indices indices{};
};

void require_sparse(bool holds) {
  if (!holds) fail(ErrorCode::bad_file, "its sparse layout is corrupt");
}

Indices indices_in(const Table& level, int type_field, int field) {
  const Table list = level.table(field);
  switch (level.scalar<std::uint8_t>(type_field)) {
    case 1: return list.list<std::int32_t>(0);
    case 2: return list.list<std::uint16_t>(0);
    case 3: return list.list<std::uint8_t>(0);
    default: return {};
  }
}

std::vector<Level> levels_of(const Shape& shape, const Table& sparsity) {
  const Indices order = sparsity.list<std::int32_t>(field::sparsity::order);
  const Indices blocked = sparsity.list<std::int32_t>(field::sparsity::blocked_axes);
  const std::vector<Table> tables = sparsity.tables(field::sparsity::levels);
  require_sparse(std::ssize(blocked) <= shape.rank() && tables.size() == order.size());
  Indices all(shape.rank() + blocked.size());
  std::iota(all.begin(), all.end(), 0);
  require_sparse(std::is_permutation(order.begin(), order.end(), all.begin(), all.end()));

  // By axis, and then by block.
  std::vector<Level> levels(all.size());
  std::int64_t stride = 1;
  for (int axis = shape.rank(); axis-- > 0; stride *= shape[axis]) levels[axis] = {shape[axis], stride};
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i] < shape.rank()) continue;
    const std::int64_t axis = blocked[order[i] - shape.rank()];
    const std::int64_t block = tables[i].scalar<std::int32_t>(field::level::size);
    require_sparse(axis >= 0 && axis < shape.rank() && block > 0 && block <= levels[axis].size &&
                   levels[axis].size % block == 0);
    levels[order[i]] = {block, levels[axis].stride};
    levels[axis] = {levels[axis].size / block, levels[axis].stride * block};
  }
  std::vector<Level> ordered;
  for (std::size_t i = 0; i < order.size(); ++i) {
    Level& level = ordered.emplace_back(levels[order[i]]);
    level.is_compressed = tables[i].scalar<std::uint8_t>(field::level::is_compressed) != 0;
    level.segments = indices_in(tables[i], field::level::segments_type, field::level::segments);
    level.indices = indices_in(tables[i], field::level::indices_type, field::level::indices);
  }
  return ordered;
}

struct Filling {
  /// `node` counts those of its level, and `offset` is where it starts in the result.
  void visit(std::size_t depth, std::int64_t node, std::int64_t offset) {
    if (depth == levels.size()) {
      require_sparse(node < static_cast<std::int64_t>(stored.size()));
      return dense.set(offset, stored.get(node));
    }
    const Level& level = levels[depth];
    require_sparse(!level.is_compressed || node + 1 < std::ssize(level.segments));
    const std::int64_t first = level.is_compressed ? level.segments[node] : node * level.size;
    const std::int64_t end = level.is_compressed ? level.segments[node + 1] : first + level.size;
    require_sparse(first >= 0 && first <= end && (!level.is_compressed || end <= std::ssize(level.indices)));
    steps.spend(end - first);
    for (std::int64_t child = first; child < end; ++child) {
      const std::int64_t index = level.is_compressed ? level.indices[child] : child - first;
      require_sparse(index >= 0 && index < level.size);
      visit(depth + 1, child, offset + index * level.stride);
    }
  }

  const HostData& stored;
  Allowance& steps;
  std::vector<Level> levels;
  HostData dense;
};

}  // namespace

HostData densified(const HostData& stored, const Shape& shape, const Table& sparsity, Allowance& steps) {
  steps.spend(shape.elements());
  Filling filling{
      stored, steps, levels_of(shape, sparsity), {stored.type(), static_cast<std::size_t>(shape.elements())}};
  filling.visit(0, 0, 0);
  return std::move(filling.dense);
}

}  // namespace gltensor::tflite
