#include <bit>
#include <cmath>

#include "support/check.h"

namespace gltensor::test {
namespace {

/// The value of a finite half, from the definition.
double value_of_bits(int bits) {
  const int exponent = bits >> 10 & 31;
  const double size = exponent == 0 ? std::ldexp(bits & 1023, -24) : std::ldexp(1024 + (bits & 1023), exponent - 25);
  return bits & 0x8000 ? -size : size;
}

TEST(Half, EveryFiniteValueWidensExactlyAndComesBack) {
  for (int bits = 0; bits < 0x10000; ++bits) {
    if ((bits & 0x7c00) == 0x7c00) continue;
    const float wide = half::from_bits(bits);
    ASSERT_EQ(wide, value_of_bits(bits));
    ASSERT_EQ(half(wide).bits(), bits);
  }
}

TEST(Half, RoundsToNearestWithTiesToEven) {
  for (int bits = 0; bits < 0x7bff; ++bits) {
    const auto middle = static_cast<float>((value_of_bits(bits) + value_of_bits(bits + 1)) / 2);
    ASSERT_EQ(half(middle).bits(), bits + bits % 2);
    ASSERT_EQ(half(std::nextafter(middle, 0.0F)).bits(), bits);
    ASSERT_EQ(half(std::nextafter(middle, INFINITY)).bits(), bits + 1);
  }
}

TEST(Half, OverflowsToInfinityAndKeepsNan) {
  EXPECT_EQ(half(65519.996F), 65504);
  EXPECT_EQ(half(65520.0F), INFINITY);
  EXPECT_EQ(half(-1e30F), -INFINITY);
  EXPECT_EQ(half(1e-30F).bits(), 0);
  EXPECT_TRUE(std::isnan(half(NAN)));
  EXPECT_TRUE(std::isnan(half(std::bit_cast<float>(0x7f800001))));
}

TEST(Half, BulkConversionAgreesWithSingleValues) {
  std::vector<float> floats;
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 40961)
    floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  floats.resize(floats.size() / 8 * 8 - 3);  // with a tail after the last whole vector
  std::vector<half> halves(floats.size());
  std::vector<float> back(floats.size());
  convert(floats, halves);
  convert(halves, back);
  for (std::size_t i = 0; i < floats.size(); ++i) {
    ASSERT_EQ(halves[i].bits(), half(floats[i]).bits()) << floats[i];
    ASSERT_THAT(back[i], testing::NanSensitiveFloatEq(halves[i]));
  }
  EXPECT_ERROR(convert(floats, std::span(halves).first(3)), shape_mismatch, "3 places");
}

}  // namespace
}  // namespace gltensor::test
