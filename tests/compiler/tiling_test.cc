#include "compiler/tiling.h"

#include "support/offline.h"

namespace gltensor::test {
namespace {

TEST(Tiling, ALargePhotoHasNineKindsOfTileThatCoverItOnce) {
  const Tensor x = placeholder({1, 3, 3000, 4000});
  Tensor y = conv2d(x, varied({32, 3, 3, 3}), {.stride = 2, .padding = 1});
  for (int layer = 0; layer < 4; ++layer) y = relu(conv2d(y, varied({32, 32, 3, 3}), {.padding = 1}));
  y = conv2d(resize(y, {3000, 4000}), varied({3, 32, 3, 3}), {.padding = 1});
  constexpr std::size_t kBudget = 64 << 20;
  const auto tiling = std::get<compiler::Tiling>(
      compiler::compile_within_budget({runtime::Access::nodes({x}), runtime::Access::nodes({y}), {}, true}, {},
                                      {{.precision = Precision::fp16, .max_bytes = kBudget}}));
  EXPECT_EQ(tiling.kinds.size(), 9);
  EXPECT_FALSE(tiling.joins_on_gpu);
  EXPECT_LE(tiling.gpu_bytes, kBudget);
  EXPECT_GT(tiling.gpu_bytes, kBudget / 2) << "or else the tiles overlap more than they need";
  std::int64_t covered = 0;
  for (const compiler::Tiling::Kind& kind : tiling.kinds) {
    for (const compiler::Tiling::Tile& tile : kind.tiles) covered += product_of(tile.outputs[0].size);
  }
  EXPECT_EQ(covered, y.shape().elements());
}

}  // namespace
}  // namespace gltensor::test
