// Warps in batches, crops that move, and the matrices between them.
#include <cmath>
#include <numbers>

#include "support/reference.h"
#include "vision/support.h"

namespace gltensor::test {
namespace {

Array checkerboard(std::int64_t height, std::int64_t width) {
  return Array::make({1, 1, height, width}, DataType::float32,
                     [](const Index& at) { return static_cast<double>((at[2] + at[3]) % 2); });
}

TEST(Warps, ABatchOfBoxesCropsOneImageOrEachItsOwn) {
  const Array boxes{{2, 4}, DataType::float32, {1.5, -1, 10, 6, 0, 2, 4, 8}};
  for (const std::int64_t images : {1, 2}) {
    const Array x = noise({images, 3, 9, 11});
    expect_graph(
        {x, boxes},
        [](const Tensors& in) {
          return crop_and_resize(in[0], in[1], {8, 4});
        },
        Array::make({2, 3, 4, 8}, x.type, [&](const Index& at) {
          const auto position = [&](int edge, std::int64_t i, double side) {
            const double start = boxes.at({at[0], edge});
            return start + (static_cast<double>(i) + 0.5) * (boxes.at({at[0], edge + 2}) - start) / side - 0.5;
          };
          return reference::sample(x, {at[0] % images, at[1], 0, 0}, position(1, at[2], 4), position(0, at[3], 8),
                                   Interpolation::linear, Border::edge);
        }));
  }
  const Tensor three = noise({3, 1, 4, 4}).upload();
  EXPECT_EQ(crop_and_resize(slice(three, {0, 0, 1}), full({0, 4}, 0), {2, 2}).shape(), (Shape{0, 1, 2, 2}));
  EXPECT_ERROR(crop_and_resize(three, boxes.upload(), {2, 2}), shape_mismatch, "batches of 3 and 2");
  EXPECT_ERROR(warp_perspective(three, full({2, 3}, 0), {2, 2}), shape_mismatch, "must be [3, 3]");
}

TEST(Warps, TakeBatchesOfAnglesAndPerspectives) {
  const Array x = noise({1, 2, 6, 6});
  const Tensor image = x.upload();
  const auto quarter = static_cast<float>(std::numbers::pi / 2);
  EXPECT_TRUE(agree(Array::of(rotate(image, values({2}, {quarter, -quarter}))),
                    Array::of(concat({rotate90(image), rotate90(image, 3)})), 1e-5));
  const Array m{{2, 3, 3}, DataType::float32, {1, 0.25, 0, 0, 1, 0.5, 0.125, 0, 1, 2, 0, -1, 0, 2, 0, 0, 0.0625, 2}};
  EXPECT_TRUE(agree(Array::of(warp_perspective(image, m.upload(), {5, 4})),
                    Array::make({2, 2, 4, 5}, x.type,
                                [&](const Index& at) {
                                  const auto row = [&](int i) {
                                    return m.at({at[0], i, 0}) * (static_cast<double>(at[3]) + 0.5) +
                                           m.at({at[0], i, 1}) * (static_cast<double>(at[2]) + 0.5) +
                                           m.at({at[0], i, 2});
                                  };
                                  return reference::sample(x, {0, at[1], 0, 0}, row(1) / row(2) - 0.5,
                                                           row(0) / row(2) - 0.5, Interpolation::linear,
                                                           Border::constant);
                                }),
                    2e-5));
  EXPECT_THAT(warp_perspective(image, values({3, 3}, std::vector<float>(9)), {2, 2}).read<float>(), testing::Each(0));
}

TEST(Warps, AntialiasingAveragesWhatTheyShrink) {
  const SampleOptions smooth{.border = Border::edge, .antialias = true};
  // Up to a half, it is the filter of `resize`, and when enlarging it changes nothing.
  const Tensor x = noise({1, 3, 21, 30}).upload();
  const Tensor all = values({4}, {0, 0, 30, 21});
  for (const Size size : {Size{17, 12}, Size{40, 15}}) {
    EXPECT_TRUE(agree(Array::of(crop_and_resize(x, all, size, smooth)),
                      Array::of(resize(x, {size.height, size.width}, {.antialias = true})), 1e-4));
  }
  // At any scale a ramp stays where it is, and the finest pattern turns grey.
  const Array ramp = Array::make({1, 1, 201, 333}, DataType::float32,
                                 [](const Index& at) { return static_cast<double>(at[3] + 2 * at[2]) + 1.5; });
  const Tensor both = concat({ramp.upload(), checkerboard(201, 333).upload()}, 1);
  const std::array<float, 4> sides{24, 40, 72, 150};
  std::vector<float> boxes;
  for (const float side : sides) boxes.insert(boxes.end(), {30, 25, 30 + side, 25 + side});
  const Array found = Array::of(crop_and_resize(both, values({4, 4}, boxes), {8, 8}, smooth));
  for_each_index({4, 8, 8}, [&](const Index& at) {
    const double step = sides[at[0]] / 8;
    const auto centre = [&](double start, std::int64_t i) { return start + (static_cast<double>(i) + 0.5) * step; };
    // The taps of a tent move its centre by up to 0.075 of its reach, along both axes.
    EXPECT_NEAR(found.at({at[0], 0, at[1], at[2]}), centre(30, at[2]) + 2 * centre(25, at[1]), 3 * 0.075 * step);
    EXPECT_NEAR(found.at({at[0], 1, at[1], at[2]}), 0.5, 1e-5);
  });
  EXPECT_GT(Array::of(abs(crop_and_resize(checkerboard(24, 24).upload(), values({4}, {0, 0, 24, 24}), {8, 8}) - 0.5))
                .largest(),
            0.49);
  const Tensor outside = crop_and_resize(both * 0 + 1, values({4}, {-333, 0, 333, 201}), {8, 2}, {.antialias = true});
  EXPECT_THAT(slice(slice(reshape(outside, -1), {0, 0, 8}), {.step = 5}).read<float>(), near_all({0, 0.9F}, 0.11F));
  EXPECT_ERROR(rotate(x, 1, {Interpolation::cubic, Border::edge, true}), invalid_argument, "only linear");
}

TEST(Letterbox, AntialiasesAndMapsMasksAndPointsBack) {
  const Letterbox boxed = letterbox(checkerboard(36, 72).upload(), {24, 24}, {.fill = 2, .antialias = true});
  EXPECT_THAT(crop(boxed.image, {2, 8, 20, 8}).read<float>(), testing::Each(testing::FloatNear(0.5F, 0.01F)));
  EXPECT_THAT(crop(boxed.image, {0, 0, 24, 6}).read<float>(), testing::Each(2));
  EXPECT_THAT(transform_points(values({1, 2, 3}, {0, 6, 9, 24, 12, 7}), boxed.matrix()).read<float>(),
              near_all({0, 0, 9, 72, 18, 7}));
  // A mask of half the size, whose values are the rows of the letterbox.
  const Array rows = Array::make({1, 1, 12, 12}, DataType::float32,
                                 [](const Index& at) { return 2.0 * static_cast<double>(at[2]) + 1; });
  EXPECT_TRUE(agree(Array::of(boxed.mask_to_source(rows.upload())),
                    Array::make({1, 1, 36, 72}, DataType::float32,
                                [](const Index& at) { return 6 + (static_cast<double>(at[2]) + 0.5) / 3; }),
                    1e-4));
}

TEST(MovingCrop, NeedsNoNewShaderAndNoNewTexture) {
  std::vector<std::uint8_t> bytes(std::size_t{64} * 48 * 4);
  for (std::uint8_t& byte : bytes) byte = pick(0, 255);
  const GLPlainTexture frame(context(), GLTexture::UI8, 64, 48, {.data = bytes});
  const Tensor fixed = from_pixels(Tensor::constant({48, 64, 4}, bytes));
  // The same size as the result, a whole share of it, equal offsets and the whole frame are all no special case.
  const std::vector<Rect> regions{{3, 5, 21, 30}, {4, 9, 33, 20}, {7, 7, 16, 16},
                                  {0, 1, 8, 4},   {0, 0, 64, 48}, {63, 47, 1, 1}};
  const std::vector<std::function<Tensor(const Tensor&, const Rect&)>> ways{
      [](const Tensor& x, const Rect& region) {
        return resize(crop(x, region), {16, 16});
      },
      [](const Tensor& x, const Rect& region) {
        return resize(crop(x, region), {16, 16}, {Interpolation::nearest}) * 2;
      },
      [](const Tensor& x, const Rect& r) {
        return resize(crop(x, {r.x / 2, r.y / 4, 20 + r.width / 6, 20 + r.height / 5}), {16, 16},
                      {.antialias = true, .exclude_outside = true});
      },
      [](const Tensor& x, const Rect& region) {
        return crop(x, {region.x / 2, region.y / 2, 16, 16}) - 1;
      }};
  for (const auto& way : ways) {
    ContextStats first;
    for (const Rect& region : regions) {
      EXPECT_TRUE(agree(Array::of(way(from_image(frame), region)), Array::of(way(fixed, region)), 1e-5));
      if (&region == regions.data()) first = context().stats();
    }
    EXPECT_EQ(context().stats().programs_compiled, first.programs_compiled) << &way - ways.data();
    EXPECT_EQ(context().stats().objects_created, first.objects_created) << &way - ways.data();
  }
}

TEST(MovingCrop, StaysWithinABudget) {
  const Array x = noise({1, 4, 400, 400});
  const auto part = [](const Tensor& image) {
    return max_pool(crop(tanh(image), {150, 100, 200, 210}), {3, 3}, {.stride = 1});
  };
  EXPECT_TRUE(agree(Array::of(part(x.upload()).eval({.max_bytes = 1'500'000})), Array::of(part(x.constant())), 1e-5));
}

TEST(Geometry, ACropsMatrixTakesItsPointsBackAndItsInverseThere) {
  const Tensor boxes = values({2, 4}, {10, 20, 30, 30, 0, 0, 4, 8});
  EXPECT_THAT(square_boxes(boxes, 2).read<float>(), near_all({0, 5, 40, 45, -6, -4, 10, 12}));
  const Tensor angles = angles_between(values({2, 2, 2}, {1, 1, 5, 1, 3, 3, 3, 9}), 0, 1);
  EXPECT_THAT(angles.read<float>(), near_all({0, static_cast<float>(std::numbers::pi / 2)}));
  const Tensor matrices = crop_matrices(boxes, {10, 5}, angles);
  const Tensor corners = values({1, 2, 3}, {0, 0, 7, 10, 5, 8});
  const Tensor found = transform_points(corners, matrices);
  EXPECT_THAT(found.read<float>(), near_all({10, 20, 7, 30, 30, 8, 6, 2, 7, -2, 6, 8}));
  EXPECT_THAT(bounding_boxes(found).read<float>(), near_all({10, 20, 30, 30, -2, 2, 6, 6}));
  EXPECT_TRUE(
      agree(Array::of(transform_points(found, invert_matrices(matrices))), Array::of(tile(corners, {2, 1, 1})), 1e-4));
  EXPECT_THAT(invert_matrices(values({3, 3}, ramp(9))).read<float>(), testing::Each(0));
  EXPECT_ERROR(angles_between(corners, 0, 2), invalid_argument, "point 2");
  EXPECT_ERROR(bounding_boxes(boxes), shape_mismatch, "[N, K, 2 or more]");
}

TEST(Geometry, PositionsStayExactInAPlanOfHalves) {
  const Tensor boxes = Tensor::input(context(), {1, 4});
  const Tensor points = transform_points(values({1, 1, 2}, {1, 1}), crop_matrices(square_boxes(boxes), {8, 8}));
  Plan plan = compile({boxes}, {points}, {.precision = Precision::fp16, .fuse = false});
  EXPECT_THAT(plan.run({values({1, 4}, {3000.25F, 2000.5F, 3008.25F, 2008.5F})})[0].read<float>(),
              near_all({3001.25F, 2001.5F}, 1e-3F));
}

}  // namespace
}  // namespace gltensor::test
