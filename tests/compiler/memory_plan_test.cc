#include "compiler/memory_plan.h"

#include <random>

#include "support/offline.h"

namespace gltensor::test {
namespace {

using compiler::Blueprint;
using compiler::Lifetime;
using compiler::MemoryPlan;
using testing::ElementsAre;

template <class Contents>
std::ptrdiff_t count_of_textures(const Blueprint& blueprint) {
  return std::count_if(blueprint.textures.begin(), blueprint.textures.end(), [](const Blueprint::Texture& texture) {
    return std::holds_alternative<Contents>(texture.contents);
  });
}

TEST(MemoryPlan, SharesATextureOnlyWhereThatSavesMemory) {
  const auto textures_with = [](const Lifetime& third) {
    return compiler::plan_memory({{GLTexture::FP16, {8, 8}, 0, 1}, {GLTexture::FP16, {8, 8}, 1, 2}, third}).texture_of;
  };
  EXPECT_THAT(textures_with({GLTexture::FP16, {9, 7}, 2, 3}), ElementsAre(0, 1, 0));
  EXPECT_THAT(textures_with({GLTexture::FP16, {64, 1}, 2, 3}), ElementsAre(0, 1, 2));
  EXPECT_THAT(textures_with({GLTexture::FP32, {8, 8}, 2, 3}), ElementsAre(0, 1, 2));
}

TEST(MemoryPlan, NeverGivesTwoLiveTensorsOneTexture) {
  std::minstd_rand engine;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same for every run
  const auto below = [&](int end) { return static_cast<int>(engine() % end); };
  std::vector<Lifetime> tensors;
  for (std::size_t pass = 0; pass < 500; ++pass) {
    tensors.push_back({below(2) ? GLTexture::FP16 : GLTexture::FP32,
                       {1 + below(9), 1 + below(9), 1 + below(3)},
                       pass,
                       pass + below(12),
                       below(9) == 0,
                       below(30) == 0});
  }
  const MemoryPlan plan = compiler::plan_memory(tensors);
  EXPECT_LT(plan.textures.size(), tensors.size() / 4);
  std::vector<const Lifetime*> last_user(plan.textures.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto& [storage, extent, exact] = plan.textures[plan.texture_of[i]];
    const Extent& needed = tensors[i].extent;
    EXPECT_EQ(storage, tensors[i].storage);
    EXPECT_TRUE(extent.width >= needed.width && extent.height >= needed.height && extent.layers >= needed.layers);
    EXPECT_EQ(extent.layers > 1, needed.layers > 1);
    EXPECT_TRUE(!tensors[i].exact || extent == needed);
    const Lifetime* before = std::exchange(last_user[plan.texture_of[i]], &tensors[i]);
    EXPECT_TRUE(!before || (before->last_pass < tensors[i].first_pass && !tensors[i].alone)) << i;
  }
}

TEST(MemoryPlan, AChainOfLayersTakesOneTextureBesideItsOutputs) {
  const Tensor x = placeholder({1, 8, 16, 16});
  const Tensor weights = varied({8, 8, 3, 3});
  Tensor y = x;
  for (int i = 0; i < 9; ++i) y = conv2d(y, weights, {.padding = 1});
  const Blueprint blueprint = blueprint_of({x}, {y});
  EXPECT_EQ(count_of_textures<Blueprint::Scratch>(blueprint), 1);
  EXPECT_EQ(count_of_textures<Blueprint::Output>(blueprint), 1);
  ASSERT_EQ(blueprint.blocks.size(), 1);
  EXPECT_EQ(blueprint.gpu_bytes(), 3 * x.shape().elements() * sizeof(float) + blueprint.blocks[0].bytes());
}

TEST(MemoryPlan, WeightsThatLayersShareAreInOneBlock) {
  const Tensor x = placeholder({1, 32, 56, 56});
  const Tensor weights = varied({32, 32, 3, 3});
  const Blueprint blueprint = blueprint_of({x}, {conv2d(conv2d(x, weights), weights)}, desktop());
  EXPECT_EQ(blueprint.blocks.size(), 1);
  EXPECT_EQ(count_of_textures<Blueprint::Uploaded>(blueprint), 0);
}

TEST(MemoryPlan, HalvesOnlyTheWeightsThatHalvesCanHold) {
  const Tensor x = placeholder({5, 8});
  const auto storage_of_weights = [&](float largest) {
    std::vector<float> values(40, largest);
    const Blueprint blueprint =
        blueprint_of({x}, {x + Tensor::constant({5, 8}, values)}, desktop(), {{Precision::fp16}});
    return blueprint.texture_of(blueprint.passes[0].sources[1]).storage;
  };
  EXPECT_EQ(storage_of_weights(65504), GLTexture::FP16);
  EXPECT_EQ(storage_of_weights(-1e9), GLTexture::FP32);
}

TEST(MemoryPlan, WorkThatDoesNotVaryIsAPrelude) {
  const Tensor x = placeholder({100});
  const Blueprint blueprint = blueprint_of({x, placeholder({3})}, {x + exp(as_data(varied({100})))});
  ASSERT_TRUE(blueprint.prelude);
  EXPECT_EQ(blueprint.prelude->passes.at(0).name, "exp");
  EXPECT_EQ(count_of_textures<Blueprint::Precomputed>(blueprint), 1);
  EXPECT_FALSE(blueprint.inputs[1]) << "no pass reads it";
  EXPECT_ERROR(blueprint_of({}, {x + 1}), unbound, "[100] float32 placeholder");
}

TEST(MemoryPlan, EachOutputHasATextureOfItsOwn) {
  const Tensor x = placeholder({100});
  const Tensor y = x + 1;
  EXPECT_EQ(count_of_textures<Blueprint::Output>(blueprint_of({x}, {y, y, x})), 3);
}

}  // namespace
}  // namespace gltensor::test
