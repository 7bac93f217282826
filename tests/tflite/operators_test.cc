// What TensorFlow Lite itself cannot run or tell, and so cases.py cannot check.
#include "tflite/builder.h"

namespace gltensor::test {
namespace {

TEST(TfliteOperators, ChannelsLastCostNoPasses) {
  const Array dense = noise({8, 3, 3, 3});
  const Array depthwise = noise({1, 3, 3, 8});
  LiteBuilder lite;
  const int x = lite.input("x", {1, 16, 16, 3});
  const auto next = [&] { return lite.tensor("t", {}); };
  const Int32s made{next(), next(), next(), next(), next()};
  const Flat unit_strides{{{1, 1}, {2, 1}}};
  lite.node(Builtin::conv_2d, {x, lite.weight(dense)}, {made[0]}, unit_strides);
  lite.node(Builtin::depthwise_conv_2d, {made[0], lite.weight(depthwise)}, {made[1]}, unit_strides);
  lite.node(Builtin::mean, {made[1], lite.weight({{2}, DataType::int32, {1, 2}})}, {made[2]}, {{{0, std::uint8_t{1}}}});
  lite.node(Builtin::mul, {made[1], made[2]}, {made[3]});
  lite.node(Builtin::add, {made[3], made[0]}, {made[4]}, {{{0, std::uint8_t{1}}}});
  lite.outputs = {made[4]};

  const Array picture = noise({1, 16, 16, 3});
  const Tensor planar = Tensor::input(context(), {1, 3, 16, 16});
  const Tensor first = conv2d(planar, transpose(dense.constant(), {0, 3, 1, 2}), {.padding = 1});
  const Tensor second = conv2d(first, transpose(depthwise.constant(), {3, 0, 1, 2}), {.padding = 1, .groups = 8});
  Plan expected = compile({planar}, {relu(second * mean(second, {2, 3}, {true}) + first)});
  const std::shared_ptr<Plan> plan = lite.load().plan(context(), {picture.constant()});
  EXPECT_LE(plan->passes().size(), expected.passes().size());
  EXPECT_TRUE(agree_to_rounding(Array::of(transpose(plan->run({picture.constant()})[0], {0, 3, 1, 2})),
                                Array::of(expected.run({transpose(picture.constant(), {0, 3, 1, 2})})[0]),
                                Precision::fp32));
}

TEST(TfliteOperators, MediaPipeCropsAroundLandmarksAndMapsThemBack) {
  LiteBuilder lite;
  const int landmarks = lite.input("landmarks", {1, 3, 3});
  const int image = lite.input("image", {1, 8, 8, 1});
  const int in_crop = lite.input("in_crop", {1, 2, 3});
  lite.outputs = {lite.tensor("matrix", {}), lite.tensor("crop", {}), lite.tensor("back", {})};
  lite.custom("Landmarks2TransformMatrix", {landmarks}, {lite.outputs[0]},
              {{"left_rotation_idx", {0}},
               {"right_rotation_idx", {1}},
               {"subset_idxs", {0, 1, 2, 2}},
               {"output_width", {4}},
               {"output_height", {2}},
               {"scale_x", {1}},
               {"scale_y", {2}},
               {"target_rotation_radians", {0}}});
  lite.custom("TransformTensorBilinear", {image, lite.outputs[0]}, {lite.outputs[1]},
              {{"output_width", {4}}, {"output_height", {3}}});
  lite.custom("TransformLandmarks", {in_crop, lite.outputs[0]}, {lite.outputs[2]});
  // The crop's x runs down the image from y = 1 to 5, and its y runs left from x = 4 to 0, in steps of 2.
  const std::vector<Tensor> found = lite.load().run(
      context(), {floats({1, 3, 3}, {3, 1, 0, 3, 5, 0, 1, 2, 0}).upload(),
                  Tensor::from(context(), {1, 8, 8, 1}, ramp(64)), floats({1, 2, 3}, {0, 0, 7, 4, 2, 9}).upload()});
  EXPECT_TRUE(agree(Array::of(found[0]), floats({1, 4, 4}, {0, -2, 0, 4, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1}), 1e-5));
  EXPECT_TRUE(agree(Array::of(found[1]),
                    floats({1, 3, 4, 1}, {10.5, 18.5, 26.5, 34.5, 8.5, 16.5, 24.5, 32.5, 0, 0, 0, 0}), 1e-4));
  EXPECT_TRUE(agree(Array::of(found[2]), floats({1, 2, 3}, {4, 1, 7, 0, 5, 9}), 1e-5));
}

TEST(TfliteOperators, TheResamplerHasZerosAroundItsImage) {
  LiteBuilder lite;
  const int image = lite.input("image", {1, 2, 3, 1});
  lite.outputs = {lite.tensor("y", {})};
  lite.custom("Resampler", {image, lite.weight(floats({1, 1, 4, 2}, {2, 1, 0.5, 0.5, -0.5, 0, 1, 1e9}))}, lite.outputs);
  EXPECT_THAT(lite.load().run(context(), {Tensor::from(context(), {1, 2, 3, 1}, ramp(6, 1))})[0].read<float>(),
              testing::ElementsAre(6, 3, 0.5, 0));
}

}  // namespace
}  // namespace gltensor::test
