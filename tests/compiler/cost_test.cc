// What the compiler decides by its estimates, in cases where measurement leaves no doubt.
#include "support/offline.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

std::vector<std::string> passes_of(const Tensor& input, const Tensor& output, Precision precision = Precision::fp16) {
  std::vector<std::string> names;
  for (const auto& pass : blueprint_of({input}, {output}, desktop(), {{precision}}).passes) names.push_back(pass.name);
  return names;
}

Tensor depthwise(const Tensor& x, int side) {
  return conv2d(x, varied({x.shape()[1], 1, side, side}), {.padding = side / 2, .groups = x.shape()[1]});
}

TEST(Cost, CostlyWorkIsStoredAndNotRepeatedAtEachTap) {
  const Tensor x = placeholder({1, 96, 80, 80});
  EXPECT_THAT(passes_of(x, depthwise(sin(x), 5)), ElementsAre("sin", "conv2d"));
}

TEST(Cost, WorkThatIsCheaperThanAPassIsRepeated) {
  const Tensor x = placeholder({1, 8, 8, 8});
  EXPECT_THAT(passes_of(x, depthwise(x * 2, 3)), ElementsAre("multiply + conv2d"));
}

TEST(Cost, WorkBetweenTwoLayersGoesWithTheFirst) {
  const Tensor x = placeholder({1, 96, 40, 40});
  const Tensor y = conv2d(x, varied({96, 96, 1, 1}));
  EXPECT_THAT(passes_of(x, depthwise(y * sigmoid(y), 3)), ElementsAre("conv2d + sigmoid + multiply", "conv2d"));
}

TEST(Cost, ADepthwiseLayerJoinsANarrowPointwiseOneButNotAWideOne) {
  const Tensor x = placeholder({1, 8, 64, 64});
  EXPECT_THAT(passes_of(x, conv2d(depthwise(x, 3), varied({4, 8, 1, 1}))), SizeIs(1));
  EXPECT_THAT(passes_of(x, conv2d(depthwise(x, 3), varied({256, 8, 1, 1}))), SizeIs(2));
}

TEST(Cost, ALongLoopIsCutUpOnlyIfItHasFewResults) {
  for (const auto& [rows, passes] : {std::pair{1, 2}, {512, 1}}) {
    const Tensor x = placeholder({rows, 1024});
    EXPECT_THAT(passes_of(x, matmul(x, varied({1024, 512}))), SizeIs(passes)) << rows;
  }
}

TEST(Cost, WinogradIsOnlyForWideLayersThatMayLoseBits) {
  const Tensor x = placeholder({1, 64, 56, 56});
  const Tensor y = conv2d(x, varied({64, 64, 3, 3}), {.padding = 1});
  EXPECT_THAT(passes_of(x, y), ElementsAre("patches", testing::_, "tiles"));
  EXPECT_THAT(passes_of(x, y, Precision::fp32), SizeIs(1));
  EXPECT_THAT(passes_of(x, keep_fp32(y)), SizeIs(1));
  EXPECT_THAT(passes_of(x, conv2d(x, varied({4, 64, 3, 3}), {.padding = 1})), testing::Not(testing::Contains("tiles")));
}

TEST(Cost, TuplesTakeAnAxisInFewPasses) {
  const Tensor logits = placeholder({1, 151936});
  EXPECT_LE(passes_of(logits, top_k(logits, 5).indices).size(), 6);
  EXPECT_LE(passes_of(logits, argmax(logits, 1)).size(), 4);
  const Tensor rows = placeholder({4096, 64});
  EXPECT_LE(passes_of(rows, softmax(rows)).size(), 2);
}

TEST(Cost, ALargeLayersBytesStayBytes) {
  const Tensor x = placeholder({1, 512, 4, 4});
  const Tensor bytes = quantize(varied({512, 512, 1, 1}), 0.02, full({}, 0, DataType::int8));
  const compiler::Blueprint blueprint = blueprint_of({x}, {conv2d(x, dequantize(bytes, 0.02))}, desktop());
  std::size_t uploaded = 0;
  for (const auto& texture : blueprint.textures)
    uploaded += std::holds_alternative<compiler::Blueprint::Uploaded>(texture.contents) ? texture.bytes() : 0;
  EXPECT_EQ(uploaded, bytes.shape().elements());
  EXPECT_TRUE(blueprint.blocks.empty());
}

}  // namespace
}  // namespace gltensor::test
