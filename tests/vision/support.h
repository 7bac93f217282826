#pragma once

#include <gltensor/vision/vision.h>

#include "support/array.h"

namespace gltensor::test {

inline Tensor values(const Shape& shape, const std::vector<float>& all) { return Tensor::from(context(), shape, all); }

inline auto near_all(const std::vector<float>& all, float error = 1e-4F) {
  return testing::Pointwise(testing::FloatNear(error), all);
}

}  // namespace gltensor::test
