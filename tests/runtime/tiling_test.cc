// Plans within a budget of GPU memory.
#include "runtime/access.h"
#include "runtime/resident.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using Network = std::function<Tensors(const Tensors&)>;

Tensor convolved_to(const Tensor& x, std::int64_t channels, const ConvOptions& options = {.padding = 1}) {
  return leaky_relu(
      conv2d(x, noise({channels, x.shape()[1], 3, 3}).constant() / 8, noise({channels}).constant(), options), 0.25);
}

/// As Real-ESRGAN is made.
Tensors upscale(const Tensors& in) {
  const Tensor detail = depth_to_space(convolved_to(convolved_to(convolved_to(in[0], 24), 24), 12), 2);
  return {detail +
          resize(in[0], {in[0].shape()[2] * 2, in[0].shape()[3] * 2}, {.interpolation = Interpolation::nearest})};
}

struct Both {
  Tensors placeholders;
  Tensors outputs;
  Plan whole;
  Plan tiled;

  /// The second has `share` of what the first takes.
  Both(const Tensors& data, const Network& network, double share, PlanOptions options = {})
      : placeholders(placeholders_for(data)),
        outputs(network(placeholders)),
        whole(compile(placeholders, outputs, options)),
        tiled(compile(placeholders, outputs, within(options, share))) {}

  static Tensors placeholders_for(const Tensors& data) {
    Tensors made;
    for (const Tensor& x : data) made.push_back(Tensor::input(context(), x.shape(), x.type()));
    return made;
  }
  [[nodiscard]] PlanOptions within(PlanOptions options, double share) {
    options.max_bytes = budget = static_cast<std::size_t>(static_cast<double>(whole.gpu_bytes()) * share);
    return options;
  }

  void expect_same(const Tensors& data, double tolerance = 2e-6) {
    EXPECT_LE(tiled.gpu_bytes(), budget);
    EXPECT_THAT(tiled.passes().back().name, testing::HasSubstr(", in tile "));
    const Tensors expected = whole.run(data);
    const Tensors found = tiled.run(data);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const Array values = Array::of(expected[i]);
      EXPECT_TRUE(agree(Array::of(found[i]), values, tolerance * values.largest())) << "output " << i;
    }
  }

  static inline std::size_t budget = 0;
};

TEST(Tiles, GiveWhatTheWholeDoesFromTheHostATextureOrAnExpression) {
  const Tensor x = noise({1, 3, 61, 90}).upload();
  Both plans({x}, upscale, 0.3);
  plans.expect_same({x});
  plans.expect_same({(x * 2).eval()});
  plans.expect_same({flip(resize(noise({1, 3, 40, 50}).upload(), {61, 90}), 3) + 1});
}

TEST(Tiles, InHalvesDifferByTheirRoundingAlone) {
  const Tensor x = noise({1, 3, 40, 131}).upload();
  Both({x}, upscale, 0.6, {Precision::fp16}).expect_same({x}, 4e-3);
}

TEST(Tiles, OverlapForStridesReflectionsResizesAndSeveralOutputs) {
  const Tensors data{noise({1, 2, 150, 22}).upload(), noise({1, 1, 150, 22}, DataType::uint8).upload()};
  const auto network = [](const Tensors& in) -> Tensors {
    const Tensor fine = convolved_to(pad(in[0], {0, 0, 2, 2}, {0, 0, 2, 2}, {Border::reflect}), 32, {.dilation = 2});
    const Tensor coarse = convolved_to(max_pool(fine, 2, {.stride = 2}), 4, {.stride = 2, .padding = 1});
    const Tensor scores = softmax(resize(coarse, {150, 22}) * (cast(in[1], DataType::float32) / 8), 1);
    return {scores, coarse, argmax(round(convolved_to(fine, 3)), 1)};
  };
  Both(data, network, 0.7).expect_same(data);
}

TEST(Tiles, AreJoinedOnTheGpuAndGoIntoATextureWhereThereIsRoom) {
  const Tensor x = noise({1, 1, 45, 70}).upload();
  const auto network = [](const Tensors& in) -> Tensors {
    return {reshape(convolved_to(convolved_to(in[0], 128), 1), {45, 70, 1})};
  };
  Both plans({x}, network, 0.6);
  plans.expect_same({x});
  EXPECT_EQ(runtime::resident_of(*runtime::Access::node(plans.tiled.run({x})[0])) != nullptr, true);
  GLPlainTexture whole(context(), GLTexture::R8, 70, 45);
  GLPlainTexture tiled(context(), GLTexture::R8, 70, 45);
  plans.whole.run({x}, {whole});
  plans.tiled.run({x}, {tiled});
  EXPECT_THAT(texels(tiled), testing::Pointwise(testing::FloatNear(1.01F / 255), texels(whole)));
}

TEST(Tiles, RunInSlicesAndAPassAtATime) {
  const Tensor x = noise({1, 3, 61, 90}).upload();
  Both plans({x}, upscale, 0.3);
  const Array expected = Array::of(plans.tiled.run({x})[0]);
  static_cast<void>(plans.tiled.start({x}).advance(plans.tiled.work() / 2));
  PlanRun run = plans.tiled.start({x});
  const std::vector<PassInfo> passes = plans.tiled.passes();
  for (const PassInfo& pass : passes) ASSERT_EQ(run.advance(pass.work), &pass == &passes.back()) << pass.name;
  EXPECT_TRUE(agree(Array::of(run.outputs()[0]), expected, 0));
}

TEST(Tiles, ServeAnEvaluationThatIsPastTheBudget) {
  const Array x = noise({300, 200});
  const Tensor y = (transpose(x.upload()) * 2).eval({.max_bytes = 200'000});
  EXPECT_TRUE(
      agree(Array::of(y), reference::apply(reference::transpose(x, {1, 0}), [](double v) { return v * 2; }), 0));
}

TEST(Tiles, AGraphThatCannotFitSaysHowMuchWould) {
  const Tensor x = Tensor::input(context(), {1, 3, 64, 64});
  const Tensor wide = convolved_to(x, 16);
  for (const Tensor& y : {wide, wide - mean(wide)}) {
    std::size_t needed = 0;
    try {
      static_cast<void>(compile({x}, {y}, {.max_bytes = 1000}));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::limit_exceeded);
      needed = std::stoul(std::string(error.what()).substr(std::string_view("it needs ").size()));
    }
    EXPECT_GT(needed, 1000);
    EXPECT_LE(explain({x}, {y}, context().capabilities(), {.max_bytes = needed}).gpu_bytes, needed);
  }
}

}  // namespace
}  // namespace gltensor::test
