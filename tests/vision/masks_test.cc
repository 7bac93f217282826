#include <cmath>

#include "support/reference.h"
#include "vision/support.h"

namespace gltensor::test {
namespace {

/// What lies outside has no weight.
Array true_gaussian(Array x, double sigma) {
  for (const int axis : {2, 3}) {
    x = reference::map_lines(x, axis, x.shape[axis], [&](const reference::Line& line) {
      reference::Line blurred;
      for (int i = 0; i < std::ssize(line); ++i) {
        double sum = 0;
        double weights = 0;
        for (int j = 0; j < std::ssize(line); ++j) {
          const double weight = std::exp(-0.5 * (i - j) * (i - j) / (sigma * sigma));
          sum += weight * line[j];
          weights += weight;
        }
        blurred.push_back(sum / weights);
      }
      return blurred;
    });
  }
  return x;
}

TEST(Blur, IsAGaussianWhoseCostDoesNotGrow) {
  const Array x = Array::make({1, 2, 99, 150}, DataType::float32, [](const Index& at) {
    return at[1] == 0 ? static_cast<double>(at[3] > 70 && at[2] < 53) : static_cast<double>(pick(0, 255)) / 255;
  });
  const Tensor input = Tensor::input(context(), x.shape);
  std::int64_t most_work = 0;
  for (const float sigma : {3.4F, 0.6F, 3.6F, 7.1F, 15.0F, 60.0F}) {
    Plan plan = compile({input}, {blur(input, sigma)});
    const Array found = Array::of(plan.run({x.upload()})[0]);
    const Array expected = true_gaussian(x, sigma);
    const auto inner = [](const Array& image) { return Array::of(crop(image.constant(), {8, 8, 134, 83})); };
    EXPECT_TRUE(agree(inner(found), inner(expected), sigma < 3.5F ? 0.002 : 0.02)) << sigma;
    EXPECT_TRUE(agree(found, expected, 0.05)) << sigma;
    if (most_work == 0) most_work = plan.work();
    EXPECT_LE(plan.work(), most_work) << sigma;
  }
  EXPECT_THAT(blur(values({1, 1, 1, 2}, {0, 1}), 1e9F).read<float>(), near_all({0.5F, 0.5F}));
  EXPECT_ERROR(blur(input, NAN), invalid_argument, "sigma");
}

/// Red on the left of a slanted edge, and blue on the right.
bool is_left(double row, double column) { return column < 50 + row / 3; }
Array two_colours() {
  return Array::make({1, 3, 96, 128}, DataType::float32, [](const Index& at) {
    return at[1] == (is_left(static_cast<double>(at[2]), static_cast<double>(at[3])) ? 0 : 2) ? 0.9 : 0.1;
  });
}

TEST(Blur, WhatHasNoWeightLeavesNoHalo) {
  const Tensor frame = two_colours().upload();
  const Tensor is_blue = cast(slice(frame, {1, 2}) > 0.5, DataType::float32);
  const auto most_red_in_blue = [&](const Tensor& image) {
    return Array::of(slice(image, {1, 0, 1}) * is_blue).largest();
  };
  EXPECT_GT(most_red_in_blue(blur(frame, 8)), 0.45);
  EXPECT_LT(most_red_in_blue(blur(frame, 8, resize(is_blue, {48, 64}))), 0.2);
  EXPECT_TRUE(agree(Array::of(blur(frame, 8, is_blue * 0)), Array::of(blur(frame, 8)), 1e-4));
}

TEST(Masks, ARefinedOneFollowsTheFramesEdges) {
  const Array frame = two_colours();
  const Tensor truth = cast(slice(frame.upload(), {1, 0, 1}) > 0.5, DataType::float32);
  const Tensor coarse = blur(resize(truth, {24, 32}, {.antialias = true}), 0.8F).eval();
  const auto wrong_pixels = [&](const Tensor& mask) {
    return sum(cast(abs(mask - truth) > 0.3, DataType::int32)).read<std::int32_t>()[0];
  };
  ASSERT_GT(wrong_pixels(resize(coarse, {96, 128})), 300);
  const Tensors inputs{Tensor::input(context(), coarse.shape()), Tensor::input(context(), frame.shape)};
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    for (const int channels : {1, 3}) {
      Plan plan = compile(inputs, {refine_mask(inputs[0], slice(inputs[1], {1, 0, channels}))}, {precision});
      EXPECT_EQ(wrong_pixels(plan.run({coarse, frame.upload()})[0]), 0);
    }
  }
  EXPECT_THAT(refine_mask(values({1, 1, 1, 1}, {0.25F}), noise({1, 4, 7, 5}).upload() / 4).read<float>(),
              testing::Each(testing::FloatNear(0.25F, 1e-3F)));
  EXPECT_ERROR(refine_mask(frame.upload(), frame.upload()), shape_mismatch, "[1, 1, H, W]");
  EXPECT_ERROR(refine_mask(coarse, truth, {.radius = 0}), invalid_argument, "radius is 0");
}

TEST(Masks, ASmoothedOneKeepsThePastOnlyWhereItIsUnsure) {
  EXPECT_THAT(smooth_mask(values({3}, {0, 0.5F, 1}), values({3}, {1, 1, 0})).read<float>(), near_all({0, 0.9F, 1}));
  // In halves, so slow an approach would stall.
  const Tensors inputs{Tensor::input(context(), {1}), Tensor::input(context(), {1})};
  Plan plan = compile(inputs, {smooth_mask(inputs[0], inputs[1], 0.9995F)}, {.precision = Precision::fp16});
  Tensor state = values({1}, {0.75F});
  for (int frame = 0; frame < 100; ++frame) state = plan.run({values({1}, {0.5F}), state})[0];
  EXPECT_THAT(state.read<float>(), near_all({0.5F + 0.25F * std::pow(0.9995F, 100.0F)}));
  EXPECT_ERROR(smooth_mask(inputs[0], full({2}, 0)), shape_mismatch, "previous one is [2]");
}

}  // namespace
}  // namespace gltensor::test
