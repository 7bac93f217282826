#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

auto near(const std::vector<float>& values, float error = 1e-5F) {
  return testing::Pointwise(testing::FloatNear(error), values);
}

std::vector<float> resized(const std::vector<float>& line, int size, const ResizeOptions& options) {
  return resize(Tensor::from(context(), {static_cast<std::int64_t>(line.size())}, line), size, options).read<float>();
}

double real(std::int64_t value) { return static_cast<double>(value); }

std::vector<std::uint8_t> random_bytes(std::size_t count) {
  std::vector<std::uint8_t> bytes(count);
  for (std::uint8_t& byte : bytes) byte = pick(0, 255);
  return bytes;
}

TEST(Resize, AgreesWithTheReference) {
  const Array x = noise({2, 5, 6, 7});
  for (const Interpolation interpolation : {Interpolation::linear, Interpolation::cubic}) {
    for (const Alignment alignment : {Alignment::half_pixel, Alignment::corners, Alignment::asymmetric}) {
      const auto position = [&](std::int64_t i, double from, double to) {
        if (alignment == Alignment::corners) return real(i) * (from - 1) / (to - 1);
        return alignment == Alignment::asymmetric ? real(i) * from / to : (real(i) + 0.5) * from / to - 0.5;
      };
      expect_graph(
          {x},
          [&](const Tensors& in) {
            return resize(in[0], {4, 17}, {interpolation, alignment});
          },
          Array::make({2, 5, 4, 17}, x.type, [&](const Index& at) {
            return reference::sample(x, at, position(at[2], 6, 4), position(at[3], 7, 17), interpolation, Border::edge);
          }));
    }
  }
}

TEST(Resize, NearestTakesTheNeighbourThatIsAskedFor) {
  const auto nearest = [](int size, Alignment alignment, Rounding rounding) {
    return resized(ramp(4), size, {Interpolation::nearest, alignment, rounding});
  };
  EXPECT_THAT(nearest(8, Alignment::asymmetric, Rounding::down), ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
  EXPECT_THAT(nearest(8, Alignment::asymmetric, Rounding::half_up), ElementsAre(0, 1, 1, 2, 2, 3, 3, 3));
  EXPECT_THAT(nearest(2, Alignment::half_pixel, Rounding::half_down), ElementsAre(0, 2));
  EXPECT_THAT(nearest(3, Alignment::corners, Rounding::up), ElementsAre(0, 2, 3));
  EXPECT_THAT(nearest(2, Alignment::half_pixel_for_nearest, Rounding::down), ElementsAre(1, 3));
  EXPECT_THAT(nearest(1, Alignment::pytorch_half_pixel, Rounding::up), ElementsAre(0));
}

TEST(Resize, HasFiltersRegionsAndIntegers) {
  // A tent twice as wide has the weights 1, 3, 3, 1.
  EXPECT_THAT(resized({8, 0, 0, 16}, 2, {.antialias = true}), near({4, 8}));
  EXPECT_THAT(resized({7, 0, 0, 14}, 2, {.antialias = true, .exclude_outside = true}), near({3, 6}));
  EXPECT_THAT(resized(ramp(200), 2, {.antialias = true, .exclude_outside = true}), near({59.02F, 139.98F}, 0.01F));
  EXPECT_THAT(resized(ramp(5), 3, {.alignment = Alignment::region, .region = {0.5, 1.25}, .outside = -1}),
              near({2, 3.5, -1}));
  EXPECT_THAT(resized(ramp(4), 2, {.scales = {0.625}}), near({0.3F, 1.9F}));
  EXPECT_THAT(resized(ramp(4), 2, {.alignment = Alignment::half_pixel_symmetric, .scales = {0.625}}),
              near({0.7F, 2.3F}));
  EXPECT_THAT(resized({1, INFINITY}, 3, {.alignment = Alignment::corners}), ElementsAre(1, INFINITY, INFINITY));
  const Tensor bytes = Tensor::from(context(), {2}, {std::uint8_t{0}, std::uint8_t{255}});
  EXPECT_THAT(resize(bytes, 4, {Interpolation::cubic}).read<std::uint8_t>(), ElementsAre(0, 58, 197, 255));
}

TEST(GridSample, AgreesWithTheReference) {
  const Array x = noise({2, 3, 4, 5});
  const Array grid = noise({2, 3, 7, 2});
  int turn = 0;
  for (const Interpolation interpolation : {Interpolation::nearest, Interpolation::linear, Interpolation::cubic}) {
    for (const Border border : {Border::constant, Border::edge, Border::symmetric}) {
      const bool corners = ++turn % 2 == 0;
      const auto position = [&](const Index& at, int which, double size) {
        const double g = grid.at({at[0], at[2], at[3], which});
        return corners ? (g + 1) / 2 * (size - 1) : ((g + 1) * size - 1) / 2;
      };
      expect_graph(
          {x, grid},
          [&](const Tensors& in) {
            return grid_sample(in[0], in[1], {interpolation, border, corners});
          },
          Array::make({2, 3, 3, 7}, x.type, [&](const Index& at) {
            return reference::sample(x, at, position(at, 1, 4), position(at, 0, 5), interpolation, border);
          }));
    }
  }
}

TEST(Image, EveryByteGoesFromATextureToATensorAndBack) {
  std::vector<std::uint8_t> bytes(std::size_t{37} * 7 * 4);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = i + i / 256;
  const GLPlainTexture input(context(), GLTexture::UI8, 37, 7, {.data = bytes});
  const Array planar = Array::make({1, 3, 7, 37}, DataType::float32,
                                   [&](const Index& at) { return bytes[(at[2] * 37 + at[3]) * 4 + at[1]] / 255.0; });
  EXPECT_TRUE(agree(Array::of(from_image(input)), planar, 2e-7));
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    GLPlainTexture output(context(), GLTexture::UI8, 37, 7, {.row_padding = 3});
    to_image(from_image(input, 4).eval({precision}), output);
    EXPECT_EQ(Tensor::from_texture(output).read<std::uint8_t>(), bytes);
  }
  const Tensor grey = Tensor::from(context(), {1, 1, 1, 3}, {-1.0F, 0.2F, NAN});
  EXPECT_THAT(to_pixels(grey).read<std::uint8_t>(), ElementsAre(0, 0, 0, 255, 51, 51, 51, 255, 0, 0, 0, 255));
}

TEST(Yuv, AllLayoutsMatricesAndRangesAgreeWithTheStandards) {
  // The published coefficients: V in red, U and V in green, and U in blue.
  const std::array<std::array<double, 4>, 2> matrices{
      {{1.402, -0.344136, -0.714136, 1.772}, {1.5748, -0.187324, -0.468124, 1.8556}}};
  const std::vector<std::uint8_t> luma = random_bytes(8 * 2 + 5);
  const std::vector<std::uint8_t> chroma = random_bytes(7 + 6);
  const Tensor y = pixels_from(context(), luma, {5, 3, 1, 8});
  const Tensor uv = pixels_from(context(), chroma, {3, 2, 2, 7});
  const Tensors planes = split(uv, {1, 1}, 2);
  for (const YuvMatrix matrix : {YuvMatrix::bt601, YuvMatrix::bt709}) {
    for (const YuvRange range : {YuvRange::limited, YuvRange::full}) {
      const Array expected = Array::make({1, 3, 3, 5}, DataType::float32, [&](const Index& at) {
        const bool full = range == YuvRange::full;
        const double grey = full ? luma[at[2] * 8 + at[3]] / 255.0 : (luma[at[2] * 8 + at[3]] - 16) / 219.0;
        const double u = (chroma[at[2] / 2 * 7 + at[3] / 2 * 2] - 128) / (full ? 255.0 : 224.0);
        const double v = (chroma[at[2] / 2 * 7 + at[3] / 2 * 2 + 1] - 128) / (full ? 255.0 : 224.0);
        const std::array<double, 4>& k = matrices[matrix == YuvMatrix::bt709];
        return std::clamp(grey + std::array{k[0] * v, k[1] * u + k[2] * v, k[3] * u}[at[1]], 0.0, 1.0);
      });
      EXPECT_TRUE(agree(Array::of(from_nv12(y, uv, {matrix, range})), expected, 2e-6));
      EXPECT_TRUE(agree(Array::of(from_nv21(y, flip(uv, 2), {matrix, range})), expected, 2e-6));
      EXPECT_TRUE(agree(Array::of(from_i420(y, planes[0], planes[1], {matrix, range})), expected, 2e-6));
    }
  }
  EXPECT_ERROR(pixels_from(context(), luma, {5, 3, 1, 9}), shape_mismatch, "21 bytes", "stride of 9");
  EXPECT_ERROR(from_nv12(y, y), shape_mismatch, "from_nv12", "[2, 3, 2]", "[3, 5, 1]");
}

TEST(Image, CropsTurnsAndNormalises) {
  const Tensor x = Tensor::from(context(), {1, 1, 2, 3}, ramp(6));
  EXPECT_THAT(crop(x, {1, 1, 2, 1}).read<float>(), ElementsAre(4, 5));
  EXPECT_THAT(rotate90(x).read<float>(), ElementsAre(3, 0, 4, 1, 5, 2));
  EXPECT_THAT(rotate90(x, 2).read<float>(), ElementsAre(5, 4, 3, 2, 1, 0));
  EXPECT_THAT(rotate90(x, -1).read<float>(), ElementsAre(2, 5, 1, 4, 0, 3));
  const Tensor square = noise({1, 2, 5, 5}).upload();
  EXPECT_THAT(rotate(square, std::numbers::pi / 2).read<float>(), near(rotate90(square).read<float>()));
  EXPECT_THAT(warp_affine(x, Tensor::constant({2, 3}, {1.0F, 0.0F, 1.5F, 0.0F, 1.0F, 1.0F}), {3, 1}).read<float>(),
              near({4.5, 2.5, 0}));
  const Tensor rgb = reshape(x, {1, 3, 1, 2});
  EXPECT_THAT(normalize(reorder_channels(rgb, {2, 1, 0}), {1, 2, 3}, {2}).read<float>(),
              ElementsAre(6, 8, 0, 2, -6, -4));
}

TEST(Image, ALetterboxMapsBoxesBack) {
  const Letterbox boxed = letterbox(full({1, 1, 10, 20}, 1) * noise({}).upload() * 0 + 1, {4, 5}, 0.5F);
  EXPECT_THAT(mean(boxed.image, 3).read<float>(), near({0.5, 1, 1, 0.5, 0.5}));
  const Box box = boxed.to_source({1, 2, 3, 5});
  EXPECT_THAT((std::array{box.left, box.top, box.right, box.bottom}), ElementsAre(5, 5, 15, 10));
}

TEST(Image, AChainIsOnePassWhoseBoxAndAngleMayChange) {
  const Tensors inputs{Tensor::input(context(), {48, 64, 1}, DataType::uint8),
                       Tensor::input(context(), {24, 32, 2}, DataType::uint8), Tensor::input(context(), {4}),
                       Tensor::input(context(), {})};
  const auto chain = [](const Tensors& in, bool turned) {
    const Tensor frame = flip(rotate90(crop(from_nv12(in[0], in[1]), {2, 4, 60, 40})), 3);
    const Tensor part = crop_and_resize(frame, in[2], {96, 72});
    return to_pixels(
        normalize(reorder_channels(turned ? rotate(part, in[3]) : letterbox(part, {128, 128}).image, {2, 1, 0}),
                  {0.1F, 0.2F, 0.3F}, {1.2F}));
  };
  for (const bool turned : {false, true}) {
    Plan fused = compile(inputs, {chain(inputs, turned)});
    Plan unfused = compile(inputs, {chain(inputs, turned)}, {.fuse = false});
    ASSERT_EQ(fused.passes().size(), 1);
    EXPECT_EQ(fused.passes()[0].draws, 1);
    const std::uint64_t programs = context().stats().programs_compiled;
    for (const float shift : {0.0F, 7.5F}) {
      const Tensors frame{
          pixels_from(context(), random_bytes(3072), {64, 48}), pixels_from(context(), random_bytes(1536), {32, 24, 2}),
          Tensor::from(context(), {4}, {shift, 3.0F, 30.0F, 40 + shift}), Tensor::from(context(), {}, {shift})};
      const auto as_floats = [&](Plan& plan) {
        Array pixels = Array::of(plan.run(frame)[0]);
        pixels.type = DataType::float32;
        return pixels;
      };
      EXPECT_TRUE(agree(as_floats(fused), as_floats(unfused), 1));  // a rounding may go either way
    }
    EXPECT_EQ(context().stats().programs_compiled, programs);
  }
}

TEST(Image, CropAndResizeAgreesWithTheReference) {
  const Array x = noise({1, 3, 9, 11});
  expect_graph(
      {x, {{4}, DataType::float32, {1.5, -1, 10, 6}}},
      [](const Tensors& in) {
        return crop_and_resize(in[0], in[1], {8, 4});
      },
      Array::make({1, 3, 4, 8}, x.type, [&](const Index& at) {
        return reference::sample(x, at, (real(at[2]) + 0.5) * 7 / 4 - 1.5, (real(at[3]) + 0.5) * 8.5 / 8 + 1,
                                 Interpolation::linear, Border::edge);
      }));
}

TEST(Suppression, KeepsTheBestOfEachOverlapAndLabel) {
  const std::vector<Detection> found{{{0, 0, 10, 10}, 0.6F}, {{11, 11, 1, 1}, 0.9F},   {{0, 0, 10, 10}, 0.5F, 1},
                                     {{8, 8, 18, 18}, 0.7F}, {{50, 50, 60, 60}, 0.1F}, {{70, 70, 80, 80}, NAN}};
  EXPECT_THAT(non_max_suppression(found, {.min_score = 0.2F}), ElementsAre(1, 3, 2));
  EXPECT_THAT(non_max_suppression(found, {.max_overlap = 0.7F, .max_count = 3}), ElementsAre(1, 3, 0));
}

}  // namespace
}  // namespace gltensor::test
