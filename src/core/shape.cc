#include "gltensor/core/shape.h"

#include <algorithm>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor {

Shape::Shape(std::span<const std::int64_t> sizes) {
  if (sizes.size() > kMaxRank) {
    fail(ErrorCode::limit_exceeded, "a shape has {} axes; the limit is {}", sizes.size(), kMaxRank);
  }
  // Zeros count as ones, so that the strides of an empty tensor cannot overflow either.
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    if (size < 0) fail(ErrorCode::invalid_argument, "shape [{}] has a negative size", join(sizes));
    if (size > kMaxElements / product) {
      fail(ErrorCode::limit_exceeded, "shape [{}] is past the limit of {} elements", join(sizes), kMaxElements);
    }
    product *= std::max<std::int64_t>(size, 1);
    sizes_[rank_++] = size;
  }
}

std::int64_t Shape::operator[](int axis) const {
  if (axis < -rank_ || axis >= rank_) fail(ErrorCode::invalid_argument, "shape {} has no axis {}", *this, axis);
  return sizes_[axis < 0 ? axis + rank_ : axis];
}

std::int64_t Shape::elements() const noexcept { return product_of(*this); }

std::string to_string(const Shape& shape) { return text("[{}]", join(shape)); }

}  // namespace gltensor
