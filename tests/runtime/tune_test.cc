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
