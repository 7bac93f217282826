#include "support/offline.h"

namespace gltensor::test {
namespace {

using compiler::Blueprint;
using compiler::CellShape;
using compiler::Layout;

const Layout& input_layout(const Blueprint& blueprint) {
  return blueprint.tensors[blueprint.inputs[0].value_or(0)].layout;
}
const Layout& output_layout(const Blueprint& blueprint) { return blueprint.tensors[blueprint.outputs[0]].layout; }

TEST(LayoutChoice, AConvolutionReadsAndWritesAtlasesWithLanesAlongTheChannels) {
  const Tensor x = placeholder({1, 16, 20, 24});
  const Blueprint blueprint = blueprint_of({x}, {conv2d(x, varied({32, 16, 3, 3}))});
  for (const Layout& layout : {input_layout(blueprint), output_layout(blueprint)}) {
    EXPECT_TRUE(layout.is_atlas);
    EXPECT_EQ(layout.lane_axis, 1);
  }
}

TEST(LayoutChoice, AReadersPreferenceReachesBackThroughOtherStages) {
  const Tensor channels_last = placeholder({1, 64, 64, 16});
  const Blueprint blueprint =
      blueprint_of({channels_last}, {conv2d(sin(transpose(channels_last, {0, 3, 1, 2})), varied({8, 16, 3, 3}))});
  ASSERT_EQ(blueprint.passes.size(), 2);
  EXPECT_EQ(blueprint.tensors[blueprint.passes[0].output].layout.lane_axis, 1);
  EXPECT_EQ(input_layout(blueprint).lane_axis, 3);
}

TEST(LayoutChoice, APictureIsAlwaysLaidOutAsOne) {
  const Tensor x = placeholder({30, 40, 3});
  const Blueprint blueprint = blueprint_of({x}, {transpose(x, {1, 0, 2})});
  EXPECT_EQ(input_layout(blueprint).extent(), (Extent{40, 30}));
  EXPECT_EQ(output_layout(blueprint).extent(), (Extent{30, 40}));
}

TEST(LayoutChoice, KeepsALayoutThatTheCallerFixes) {
  const Tensor x = placeholder({1, 16, 32, 32});
  const Tensor y = conv2d(x, varied({16, 16, 3, 3}));
  const Layout fixed = compiler::choose_layout(y.shape(), {}, {.lanes = 2});
  const Blueprint blueprint =
      compiler::compile({runtime::Access::nodes({x}), runtime::Access::nodes({y}), {fixed}, true}, desktop());
  EXPECT_EQ(output_layout(blueprint), fixed);
  EXPECT_TRUE(blueprint.blocks.empty());
}

TEST(LayoutChoice, FollowsTheTargetAndTheTuning) {
  const Tensor x = placeholder({1, 32, 56, 56});
  const Tensor y = conv2d(x, varied({32, 32, 3, 3}), {.padding = 1});
  const Blueprint fast = blueprint_of({x}, {y}, desktop());
  EXPECT_EQ(output_layout(fast).cell, (CellShape{4, 2}));
  EXPECT_EQ(fast.passes[0].launches.size(), 4) << "a draw for each bank of 8 channels";
  EXPECT_EQ(fast.texture_of(fast.outputs[0]).storage, GLTexture::FP32);

  const Blueprint poorest = blueprint_of({x}, {y});
  EXPECT_EQ(output_layout(poorest).planes(), 1) << "a texel of floats fills a pixel of its tile";
  EXPECT_EQ(poorest.texture_of(poorest.outputs[0]).storage, GLTexture::FP32_COMPAT);

  const compiler::Variant variant{"texture 8x1", {8, 1}};
  const Blueprint tuned = blueprint_of({x}, {y}, desktop(), all_with(variant, {Precision::fp16}));
  EXPECT_EQ(output_layout(tuned).cell, variant.cell);
  EXPECT_EQ(tuned.passes[0].launches.size(), 1);
  EXPECT_EQ(tuned.texture_of(tuned.outputs[0]).storage, GLTexture::FP16);
}

TEST(LayoutChoice, WrapsALargeTensorOverPagesOrRefusesIt) {
  const Tensor x = placeholder({1, 64, 1080, 1920});
  const Tensor y = conv2d(x, varied({64, 64, 1, 1}));
  Target small;
  for (const Blueprint::Texture& texture : blueprint_of({x}, {y}, small).textures) {
    EXPECT_LE(std::max(texture.extent.width, texture.extent.height), small.capabilities.max_texture_size);
  }
  small.capabilities.max_array_layers = 2;
  EXPECT_ERROR(blueprint_of({x}, {y}, small), limit_exceeded, "[1, 64, 1080, 1920]", "2048x2048x2");
}

}  // namespace
}  // namespace gltensor::test
