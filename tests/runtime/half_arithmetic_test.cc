// PlanOptions::arithmetic. llvmpipe computes mediump in halves, as phones do.
#include <algorithm>

#include "support/reference.h"

namespace gltensor::test {
namespace {

constexpr PlanOptions kHalves{.precision = Precision::fp16, .arithmetic = Precision::fp16};

Capabilities phone(const char* renderer = "Mali-G52") {
  Capabilities device;
  device.renderer = renderer;
  device.half_targets = true;
  return device;
}

bool multiplies_halves(const std::function<Tensor(const Tensor&)>& layer, const PlanOptions& options = kHalves,
                       const char* renderer = "Mali-G52") {
  const Tensor x = Tensor::input(context(), {1, 32, 8, 8});
  const PlanReport report = explain({x}, {layer(x)}, phone(renderer), options);
  return std::any_of(report.programs.begin(), report.programs.end(),
                     [](const std::string& source) { return source.find("mediump vec4 part0") != std::string::npos; });
}

TEST(HalfArithmetic, IsNearTheExactResultOnEachKindOfLayerAndDriver) {
  const Array x = noise({1, 22, 9, 11});
  for (const char* renderer : {"Mali-G52", "FD630", "Adreno (TM) 740"}) {
    GLContext owner = with_traits_of(renderer, GLContext({.debug = true}));
    for (const Index& shape : {Index{13, 22, 3, 3}, {30, 22, 1, 1}, {22, 1, 5, 5}, {6, 11, 3, 3}}) {
      const Array weights = noise(shape);
      const int groups = 22 / static_cast<int>(shape[1]);
      const Array expected = reference::conv(x, weights, {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, groups);
      const Tensor input = Tensor::input(owner, x.shape);
      Plan plan = compile({input}, {conv2d(input, weights.constant(), {.padding = 1, .groups = groups})}, kHalves);
      EXPECT_TRUE(agree(Array::of(plan.run({x.constant()})[0]), expected, 3e-3 * expected.largest())) << renderer;
    }
  }
}

TEST(HalfArithmetic, ALongSumKeepsItsSmallTermsAndMayPassTheRangeOfHalves) {
  // A running total in halves would stop growing at 2048 times its term, and overflow on the way to 131,072.
  constexpr int kTerms = 8192;
  const Tensor x = Tensor::input(context(), {5, kTerms});
  const Tensor weights = Tensor::constant({kTerms, 4}, std::vector<float>(std::size_t{kTerms} * 4, 4));
  Plan plan = compile({x}, {matmul(x, weights) / 64}, kHalves);
  EXPECT_THAT(plan.run({full({5, kTerms}, 4)})[0].read<float>(), testing::Each(2048));
}

TEST(HalfArithmetic, IsLeftOutWhereItWouldBeWrongOrOfNoUse) {
  const Tensor weights = noise({8, 32, 3, 3}).constant();
  const auto layer = [&](const Tensor& x) { return conv2d(x, weights); };
  EXPECT_TRUE(multiplies_halves(layer));
  EXPECT_FALSE(multiplies_halves(layer, {Precision::fp16}));
  EXPECT_FALSE(multiplies_halves(layer, {.arithmetic = Precision::fp16})) << "it needs `precision` too";
  EXPECT_FALSE(multiplies_halves(layer, kHalves, "V3D 4.2"));
  EXPECT_FALSE(multiplies_halves([&](const Tensor& x) { return conv2d(x, weights * 1e6); }));
  EXPECT_FALSE(multiplies_halves([&](const Tensor& x) { return layer(keep_fp32(x * 3)); }));
  EXPECT_FALSE(multiplies_halves([](const Tensor& x) { return sum(x * x, {1}); }));
  EXPECT_FALSE(multiplies_halves([&](const Tensor& x) {
    return conv2d(slice(x, {1, 0, 3}), slice(weights, {1, 0, 3}));
  })) << "a short sum";
  const Tensor turn = noise({2, 2}).constant();
  EXPECT_FALSE(multiplies_halves([&](const Tensor& x) {
    return matmul(reshape(x, {1024, 2}), turn);
  })) << "a small matrix";
}

TEST(HalfArithmetic, NoCodeRoundsWhereTheTargetDoes) {
  const Tensor x = Tensor::input(context(), {64});
  const auto rounds = [&](bool target_does) {
    Capabilities device = phone();
    device.rounds_halves = target_does;
    const std::string source = explain({x}, {x * 3}, device, kHalves).programs.at(0);
    return source.find("_round_saturated") != std::string::npos;
  };
  EXPECT_TRUE(rounds(false));
  EXPECT_FALSE(rounds(true));
}

TEST(HalfArithmetic, AFiltersInputMayBeMediumpInAnyStorage) {
  GLFilter copy(context(), "copy",
                shader("mediump TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, copy);",
                       "copy = TEXTURE_STORE(TEXTURE_LOAD(image, at));"));
  const std::vector<float> values{1, -0.25F, 1000.5F, 0x1p-10F};
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT, GLTexture::FP32_COMPAT}) {
    const GLPlainTexture source(context(), type, 1, 1, {.data = values});
    GLPlainTexture target(context(), GLTexture::FP32, 1, 1);
    copy.run({{"image", source}}, {target});
    EXPECT_EQ(texels(target), values) << to_string(type);
  }
}

}  // namespace
}  // namespace gltensor::test
