#include "gltensor/core/tensor_info.h"

#include "core/format.h"

namespace gltensor {

Shape TensorInfo::shape() const {
  std::vector<std::int64_t> sizes;
  for (const Dimension& dimension : dimensions.value_or(std::vector<Dimension>(1))) {
    if (!dimension.size) fail(ErrorCode::shape_mismatch, "{} is {}, so its shape is not fixed", in_quotes(name), *this);
    sizes.push_back(*dimension.size);
  }
  return Shape(sizes);
}

std::string to_string(const TensorInfo& info) {
  if (!info.dimensions) return text("{} of any shape", info.type);
  std::vector<std::string> sizes;
  for (const Dimension& dimension : *info.dimensions) {
    sizes.push_back(dimension.size           ? text("{}", *dimension.size)
                    : dimension.name.empty() ? "?"
                                             : escaped(dimension.name));
  }
  return text("{} [{}]", info.type, join(sizes));
}

}  // namespace gltensor
