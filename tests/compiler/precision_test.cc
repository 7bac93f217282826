// What safety costs: halves, single words and plain sums stay wherever they do no harm.
#include "support/offline.h"

namespace gltensor::test {
namespace {

using compiler::Blueprint;
using testing::ElementsAre;

bool mentions(const Blueprint& blueprint, std::string_view word) {
  return std::any_of(blueprint.shaders.begin(), blueprint.shaders.end(),
                     [&](const KernelCode& shader) { return shader.key().find(word) != std::string::npos; });
}

TEST(Precision, Float32GoesBackToTheLastLayerWithWeights) {
  const Tensor image = placeholder({1, 8, 16, 16});
  const Tensor features = relu(conv2d(image, varied({8, 8, 3, 3}), {.padding = 1}));
  const Tensor flow = conv2d(features, varied({2, 8, 3, 3}), {.padding = 1});
  const Blueprint blueprint =
      blueprint_of({image}, {grid_sample(image, transpose(flow, {0, 2, 3, 1}))}, desktop(), {{Precision::fp16}});
  std::vector<StorageType> storages{blueprint.texture_of(blueprint.inputs[0].value_or(0)).storage};
  for (const Blueprint::Pass& pass : blueprint.passes) storages.push_back(blueprint.texture_of(pass.output).storage);
  EXPECT_THAT(storages, ElementsAre(StorageType::FP16, StorageType::FP16, StorageType::FP32, StorageType::FP16));
}

TEST(Precision, AnInt64HasOneWordWhereThatIsProvedEnough) {
  const Tensor x = placeholder({6, 50});
  const Tensor bytes = placeholder({1000}, DataType::uint8);
  const Tensor index = argmax(x, 1);
  EXPECT_FALSE(mentions(blueprint_of({x, bytes}, {gather(x, index * 2 / 3 + 1, 1), sum(cast(bytes, DataType::int64)),
                                                  top_k(x, 5).indices}),
                        "wide"));
  EXPECT_TRUE(mentions(blueprint_of({x}, {index * 100000000}), "wide"));
}

TEST(Precision, OnlySumsThatADriverCouldRewriteAreGuarded) {
  const Tensor x = placeholder({100});
  const Tensor y = placeholder({100});
  EXPECT_FALSE(mentions(blueprint_of({x, y}, {(x + y) + x - 1 + x * 2 - y * 3, softmax(x)}), "opaque"));
  EXPECT_TRUE(mentions(blueprint_of({x, y}, {(x + y) + 1 - y}), "opaque"));
}

TEST(Scaling, AShaderHasABoundedSize) {
  const auto longest_shader = [](const Tensor& x, int steps, const std::function<Tensor(const Tensor&, int)>& step) {
    Tensor y = x;
    for (int i = 0; i < steps; ++i) y = step(y, i);
    std::size_t longest = 0;
    for (const KernelCode& shader : blueprint_of({x}, {y}).shaders) longest = std::max(longest, shader.key().size());
    return longest;
  };
  const Tensor image = placeholder({1, 3, 16, 16});
  const auto enlarge = [](const Tensor& x, int i) { return resize(x, {23 + i, 23 + i}, {Interpolation::cubic}); };
  EXPECT_LT(longest_shader(image, 3, enlarge), 2 * longest_shader(image, 1, enlarge));
  const auto scale = [](const Tensor& x, int i) { return (x + i * 0.3) * (1 + i * 0.01); };
  EXPECT_LT(longest_shader(image, 300, scale), 2 * longest_shader(image, 15, scale));
  // This never ends if the index algebra takes exponential time.
  const auto shuffle = [](const Tensor& x, int i) {
    return transpose(reshape(x, {std::array{4, 6, 20, 14, 5, 12, 7}[i * i % 11 % 7], -1}), {1, 0});
  };
  EXPECT_LT(longest_shader(placeholder({420}), 200, shuffle), 100000);
}

}  // namespace
}  // namespace gltensor::test
