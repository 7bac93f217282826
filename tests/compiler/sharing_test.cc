#include "compiler/sharing.h"

#include "support/offline.h"

namespace gltensor::test {
namespace {

using compiler::Blueprint;
using compiler::Kernel;
using testing::ElementsAre;

Kernel kernel_with(const std::string& declarations, const std::string& statement, int outputs = 1) {
  return {{{"DECLARATIONS", declarations}, {"STORE", statement}}, {.outputs = outputs}};
}

TEST(Sharing, IntegersThatDifferBecomeConstantsAndTheRestLiterals) {
  std::vector kernels{kernel_with("a", "x * #4 + #56 - #56"), kernel_with("a", "x * #4 + #28 - #28"),
                      kernel_with("a", "x * #-3")};
  share_programs(kernels);
  EXPECT_EQ(kernels[0].tags, kernels[1].tags);
  EXPECT_EQ(kernels[0].tags["STORE"], "x * 4 + size0 - size0");
  EXPECT_THAT(kernels[0].constants, ElementsAre(56, 0, 0, 0));
  EXPECT_THAT(kernels[1].constants, ElementsAre(28, 0, 0, 0));
  EXPECT_EQ(kernels[2].tags["STORE"], "x * (-3)");
  EXPECT_THAT(kernels[2].constants, ElementsAre());
}

TEST(Sharing, KernelsWithOtherDeclarationsOrOutputsNeverShare) {
  std::vector kernels{kernel_with("a", "#1"), kernel_with("b", "#2"), kernel_with("b", "#3", 2)};
  share_programs(kernels);
  EXPECT_EQ(kernels[0].tags["STORE"], "1");
  EXPECT_EQ(kernels[1].tags["STORE"], "2");
  EXPECT_EQ(kernels[2].tags["STORE"], "3");
}

TEST(Sharing, LayersThatDifferInSizesOrNumbersShareAShader) {
  const Tensor large = placeholder({1, 64, 40, 40});
  const Tensor small = placeholder({1, 128, 28, 28});
  const auto layer = [](const Tensor& x) { return conv2d(x, varied({x.shape()[1], x.shape()[1], 1, 1})); };
  const Blueprint blueprint =
      blueprint_of({large, small}, {layer(large) * 2, layer(small) * 3, tanh(layer(small))}, desktop());
  ASSERT_EQ(blueprint.passes.size(), 3);
  EXPECT_EQ(blueprint.shaders.size(), 2);
  EXPECT_EQ(blueprint.passes[0].shader, blueprint.passes[1].shader);
  EXPECT_NE(blueprint.passes[0].constants, blueprint.passes[1].constants);
}

}  // namespace
}  // namespace gltensor::test
