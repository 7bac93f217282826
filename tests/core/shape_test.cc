#include "support/check.h"

namespace gltensor::test {
namespace {

TEST(Shape, KnowsItsSizes) {
  const Shape shape{2, 3, 5};
  EXPECT_EQ(shape.elements(), 30);
  EXPECT_EQ(shape[-1], 5);
  EXPECT_EQ(to_string(shape), "[2, 3, 5]");
  EXPECT_EQ(Shape{}.elements(), 1);
  EXPECT_EQ((Shape{4, 0}).elements(), 0);
  EXPECT_NE((Shape{2, 0}), Shape{2});
  EXPECT_ERROR(shape[3], invalid_argument, "[2, 3, 5]", "axis 3");
}

TEST(Shape, RefusesWhatNoTensorCanBe) {
  EXPECT_ERROR((Shape{2, -1}), invalid_argument, "negative");
  EXPECT_ERROR((Shape{1, 1, 1, 1, 1, 1, 1, 1, 1}), limit_exceeded, "9 axes");
  EXPECT_ERROR((Shape{1 << 20, 1 << 20}), limit_exceeded, "1073741824");
  EXPECT_ERROR((Shape{0, INT64_MAX, INT64_MAX}), limit_exceeded, "limit");
}

}  // namespace
}  // namespace gltensor::test
