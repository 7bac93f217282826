// The harness must be able to fail.
#include "support/reference.h"

namespace gltensor::test {
namespace {

TEST(Harness, HoldsSmallResultsToTheirOwnSize) {
  const Array right = reference::map_lines(noise({270}), 0, 270, reference::softmax);
  const auto spoiled = [&](double factor) {
    return reference::apply(right, [&](double value) { return value < 1e-3 ? value * factor : value; });
  };
  EXPECT_TRUE(agree_to_rounding(spoiled(1 + 0x1p-10), right, Precision::fp16));
  EXPECT_FALSE(agree_to_rounding(spoiled(1.02), right, Precision::fp16));
  EXPECT_FALSE(agree_to_rounding(spoiled(1 + 1e-4), right, Precision::fp32));
}

}  // namespace
}  // namespace gltensor::test
