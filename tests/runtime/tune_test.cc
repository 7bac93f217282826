#include "gl/public/access.h"
#include "runtime/access.h"
#include "runtime/resident.h"
#include "runtime/tuning_cache.h"
#include "support/folder.h"
#include "support/host.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using namespace std::chrono_literals;

/// Two layers that are alike, and a matrix product.
struct TunedNetwork {
  explicit TunedNetwork(GLContext& owner)
      : input(Tensor::input(owner, {1, 16, 5, 6}, DataType::float32)),
        sample(Tensor::from(owner, input.shape(), ramp(16 * 5 * 6, -200)) / 256.0F) {
    const Tensor weights = noise({16, 16, 1, 1}).constant();
    output = matmul(conv2d(relu(conv2d(input, weights)), weights), noise({6, 3}).constant());
  }

  [[nodiscard]] TuningReport tune(std::chrono::seconds budget) const {
    return gltensor::tune({input}, {output}, {sample}, budget);
  }

  Tensor input;
  Tensor sample;
  Tensor output;
};

runtime::TuningCache& tuning_cache_of(GLContext& owner) {
  return gl::Access::device(owner)->service<runtime::TuningCache>();
}

TEST(Tuner, TriesEachVariantAndStoresAWinnerForEachKindOfLayer) {
  const Folder folder;
  GLContext tuned({.cache_folder = folder / "c"});
  const TunedNetwork network(tuned);
  const auto result = [&] { return Array::of(compile({network.input}, {network.output}).run({network.sample})[0]); };
  const Array before = result();
  const TuningReport report = network.tune(1h);
  EXPECT_EQ(report.variants_tried, std::ssize(compiler::kVariants) - 1);
  EXPECT_THAT(report.rejected, testing::IsEmpty());
  EXPECT_TRUE(agree(result(), before, 1e-5 * before.largest()));

  ASSERT_EQ(report.layers.size(), 2U);
  GLContext later({.cache_folder = folder / "c"});
  for (const TunedLayer& layer : report.layers) {
    EXPECT_EQ(tuning_cache_of(later).find(layer.layer, {}).name, layer.variant);
  }
}

TEST(Tuner, StartsNoVariantOnceItsBudgetIsSpent) {
  GLContext owner;
  const TuningReport report = TunedNetwork(owner).tune(0s);
  EXPECT_EQ(report.variants_tried, 0);
  EXPECT_EQ(report.variants_left, std::ssize(compiler::kVariants) - 1);
  EXPECT_THAT(report.layers, testing::Each(testing::Field(&TunedLayer::variant, "automatic")));
}

TEST(Tuner, APlanInALaterContextTakesTheStoredVariant) {
  const Folder folder;
  const auto layout_with = [&](const compiler::Variant* winner) {
    GLContext first({.cache_folder = folder / "c"});
    const Tensor weights = noise({16, 16, 1, 1}).constant();
    const auto layer = [&](GLContext& owner) {
      return conv2d(Tensor::from(owner, {1, 16, 5, 6}, ramp(16 * 5 * 6)), weights);
    };
    if (winner) tuning_cache_of(first).store(runtime::Access::node(layer(first))->signature, {}, *winner);
    GLContext later({.cache_folder = folder / "c"});
    return runtime::resident_of(*runtime::Access::node(eval({layer(later)})[0]))->layout;
  };
  const compiler::Layout untuned = layout_with(nullptr);
  const compiler::Variant stored{"texture 8x1"};
  EXPECT_NE(layout_with(&stored), untuned);
  const compiler::Variant unknown{"from a later release"};
  EXPECT_EQ(layout_with(&unknown), untuned);
}

// Users' folders have these keys and names, so they are never changed.
TEST(Tuner, FindsWhatTheFirstReleaseStored) {
  const Folder folder;
  GLContext owner({.cache_folder = folder / "c"});
  const Tensor x = Tensor::input(owner, {1, 16, 5, 6});
  const Tensor weights = noise({16, 16, 3, 3}).constant();
  const std::vector<std::pair<Tensor, std::string>> layers{
      {conv2d(x, weights, {}, {.stride = 2, .padding = 1}),
       "conv float32 [1, 16, 5, 6] [16, 16, 3, 3] stride 2x2 dilation 1x1 padding 1x1 1x1 groups 1 fp16"},
      {matmul(reshape(x, {80, 6}), noise({6, 3}).constant()), "matmul float32 [80, 6] [6, 3] fp16"}};
  for (const auto& [layer, key] : layers) {
    for (const char* name : {"texture 4x2", "block 4x2", "texture 8x1", "texture 4x1", "block 2x2", "block 4x1",
                             "texture 2x1", "block 2x1", "texture 2x4", "texture 4x2 short"}) {
      gl::Access::device(owner)->cache().store(gl::DiskCache::Kind::tuning, key, name);
      const std::vector<std::string> signatures = runtime::Access::signatures(compile({x}, {layer}, {Precision::fp16}));
      EXPECT_EQ(tuning_cache_of(owner).find(signatures.at(0), {Precision::fp16}).name, name);
    }
  }
}

TEST(Tuner, AWinnerForAPlainConvolutionStandsUntilItsOtherFormIsTuned) {
  GLContext owner = with_traits_of("llvmpipe", GLContext());
  const Tensor x = Tensor::input(owner, {1, 64, 96, 96});
  const Tensor y = conv2d(x, noise({64, 64, 3, 3}).constant(), {}, {.padding = 1});
  const auto signatures = [&] { return runtime::Access::signatures(compile({x}, {y}, {Precision::fp16})); };
  const std::string plain = runtime::Access::node(y)->signature;
  if (!testing::Value(signatures(), testing::Contains("winograd " + plain)))
    GTEST_SKIP() << "it is slower on this device";
  tuning_cache_of(owner).store(plain, {Precision::fp16}, compiler::kVariants[1]);
  EXPECT_THAT(signatures(), testing::ElementsAre(plain));
  tuning_cache_of(owner).store("winograd " + plain, {Precision::fp16}, compiler::kVariants[0]);
  EXPECT_THAT(signatures(), testing::Contains("winograd " + plain));
}

TEST(Tuner, RejectsAVariantThatTheDriverRunsWrongly) {
  const Host host;
  static auto* const draw_buffers = host.gl.DrawBuffers;
  const auto at_most_two = +[](GLsizei count, const GLenum* buffers) { draw_buffers(std::min(count, 2), buffers); };
  GLContext faulty = GLContext::adopt_current(host.loader_with("glDrawBuffers", at_most_two),
                                              {.profile = Profile::minimal, .debug = true});
  const TunedNetwork network(faulty);
  const auto result = [&] { return Array::of(compile({network.input}, {network.output}).run({network.sample})[0]); };
  const Array before = result();
  EXPECT_THAT(network.tune(1h).rejected, testing::Contains(testing::HasSubstr("differs from the untuned one")));
  EXPECT_TRUE(agree(result(), before, 1e-5 * before.largest()));
}

TEST(Tuner, NeedsPlaceholders) { EXPECT_ERROR(tune({}, {}, {}, 1s), invalid_argument, "placeholders"); }

}  // namespace
}  // namespace gltensor::test
