#include "graph/box.h"

#include <cstring>

#include "core/integers.h"

namespace gltensor::graph {
namespace {

/// Gives `copy` the place of each row of a box, in the whole and in the box, and its length, all in bytes.
template <class Copy>
void for_each_row(const Shape& shape, const Box& box, DataType type, const Copy& copy) {
  const auto size = static_cast<std::int64_t>(size_of(type));
  const std::int64_t length = shape.rank() == 0 ? 1 : box.size.back();
  for (std::int64_t first = 0, elements = product_of(box.size); first < elements; first += length) {
    std::int64_t place = 0;
    std::int64_t stride = 1;
    std::int64_t rest = first;
    for (int axis = shape.rank(); axis-- > 0; stride *= shape[axis], rest /= box.size[axis])
      place += (box.start[axis] + rest % box.size[axis]) * stride;
    copy(place * size, first * size, length * size);
  }
}

}  // namespace

HostData values_in(const HostData& whole, const Shape& shape, const Box& box) {
  HostData part(whole.type(), product_of(box.size));
  for_each_row(shape, box, whole.type(), [&](std::int64_t from, std::int64_t to, std::int64_t bytes) {
    std::memcpy(part.data<std::byte>() + to, whole.data<std::byte>() + from, bytes);
  });
  return part;
}

void put_values(const HostData& part, const Box& box, const Shape& shape, HostData& whole) {
  for_each_row(shape, box, whole.type(), [&](std::int64_t to, std::int64_t from, std::int64_t bytes) {
    std::memcpy(whole.data<std::byte>() + to, part.data<std::byte>() + from, bytes);
  });
}

}  // namespace gltensor::graph
