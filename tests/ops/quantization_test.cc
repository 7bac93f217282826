#include <algorithm>
#include <cmath>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

TEST(Quantize, RoundsTiesToEvenAndSaturates) {
  const Tensor x = Tensor::from(context(), {6}, {1.5F, 4.5F, -4.5F, 1000.0F, -INFINITY, NAN});
  const Tensor bytes = quantize(x, 3, Tensor::constant({}, {std::int8_t{1}}));
  EXPECT_THAT(bytes.read<std::int8_t>(), ElementsAre(1, 3, -1, 127, -128, 0));
  EXPECT_THAT(dequantize(bytes, 0.5, 1).read<float>(), ElementsAre(0, 1, -1, 63, -64.5, -0.5));
  EXPECT_THAT(dequantize(bytes, 1, 3).read<float>(), ElementsAre(-2, 0, -4, 124, -131, -3)) << "another zero point";
  EXPECT_THAT(quantize(x, 3, Tensor::constant({}, {std::uint8_t{128}})).read<std::uint8_t>(),
              ElementsAre(128, 130, 126, 255, 0, 0));
}

Array any_bytes(const Index& sizes, DataType type) {
  return Array::make(sizes, type,
                     [&](const Index& /*at*/) { return wrapped(static_cast<double>(pick(0, 255)), type); });
}

Array dequantized(Array bytes, const Array& scale, const Array& zero) {
  bytes.type = DataType::float32;
  return reference::apply(reference::apply(bytes, zero, std::minus()), scale, std::multiplies());
}

// The scales are powers of two, so that every sum is exact and no rounding can go either way.
TEST(Quantize, ALayerOfBytesGivesTheSameBytesInEveryVariant) {
  for (const DataType type : {DataType::int8, DataType::uint8}) {
    for (const std::int64_t zero_points : {1, 13}) {
      const Array x = any_bytes({1, 7, 5, 9}, DataType::uint8);
      const Array weights = any_bytes({13, 7, 3, 2}, type);
      const Array zero = any_bytes({zero_points, 1, 1, 1}, type);
      const Array scale =
          Array::make({13, 1, 1, 1}, DataType::float32, [](const Index& at) { return 0x1p-8 * (1 << at[0] % 3); });
      const Array sums = reference::conv(dequantized(x, {{}, DataType::float32, {0.25}}, {{}, DataType::uint8, {120}}),
                                         dequantized(weights, scale, zero), {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, 1);
      Array expected =
          reference::apply(sums, [](double v) { return std::clamp(std::nearbyint(v / 8), -128.0, 127.0); });
      expected.type = DataType::int8;
      const auto layer = [&](const Tensors& in) {
        const Tensor kernel = dequantize(weights.constant(), scale.constant(), zero.constant());
        return quantize(conv2d(dequantize(in[0], 0.25, 120), kernel, {.padding = 1}), 8, full({}, 0, DataType::int8));
      };
      for (const Precision precision : {Precision::fp32, Precision::fp16})
        EXPECT_TRUE(agree(run_plan({x}, layer, {{precision}}), expected, 0)) << to_string(type) << ", " << zero_points;
      if (zero_points > 1 || type == DataType::int8) continue;
      for (const compiler::Variant& variant : compiler::kVariants)
        EXPECT_TRUE(agree(run_plan({x}, layer, compiler::all_with(variant, {})), expected, 0)) << variant.name;
    }
  }
}

TEST(Quantize, AScaleThatVariesAlongASumStaysInIt) {
  const Array x = noise({3, 21});
  const Array weights = any_bytes({21, 10}, DataType::int8);
  for (const Index& sizes : {Index{21, 1}, Index{10}}) {
    const Array scale = noise(sizes);
    const auto product = [&](const Tensors& in) {
      return matmul(in[0], dequantize(weights.constant(), scale.constant()));
    };
    const Array expected = reference::matmul(x, dequantized(weights, scale, {{}, DataType::int8, {0}}));
    EXPECT_TRUE(agree_to_rounding(run_plan({x}, product), expected, Precision::fp32));
  }
}

}  // namespace
}  // namespace gltensor::test
