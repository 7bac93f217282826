// More than one texture, draw or loop can hold. The minimal profile has the limits that these pass.
#include <algorithm>
#include <numeric>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

Tensor first_integers(std::int64_t count) {
  return arange(0, static_cast<double>(count), 1, DataType::int32) + Tensor::from(context(), {}, {0});
}

TEST(Limits, ATensorMaySpanSeveralLayers) {
  constexpr std::int64_t kCount = 2048 * 2048 * 4 + 4099;
  std::vector<std::uint8_t> bytes(kCount);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 251;
  const std::vector<std::uint8_t> reversed = flip(Tensor::from(context(), {kCount}, bytes), 0).read<std::uint8_t>();
  EXPECT_TRUE(std::equal(bytes.rbegin(), bytes.rend(), reversed.begin(), reversed.end()));
}

TEST(Limits, AnAxisMayBeLongerThanATexture) {
  const Tensor table = reshape(first_integers(std::int64_t{70001} * 6), {70001, 6}).eval();
  const Tensor rows = gather(table, Tensor::from(context(), {3}, {70000, -70001, 40000}));
  EXPECT_THAT(max(rows, 1).read<std::int32_t>(), ElementsAre(420005, 5, 240005));
  EXPECT_THAT(argmax(transpose(table), 1).read<std::int64_t>(), Each(70000));
  for (const Index& sizes : {Index{1, 2, 2, 17001}, Index{1, 2, 17001, 1}}) {
    const Array x = noise(sizes);
    const Array weights = noise({3, 2, 2, 1});
    EXPECT_TRUE(agree(Array::of(conv2d(x.upload(), weights.constant())),
                      reference::conv(x, weights, {{1, 1}, {1, 1}, {0, 0}, {0, 0}}, 1), 1e-5));
  }
}

TEST(Limits, AnAtlasMaySpanSeveralPages) {
  // One tile of this size fills a page of the minimal profile.
  const Tensor x =
      cast(reshape(mod(first_integers(std::int64_t{1030} * 1030), 7), {1, 1, 1030, 1030}), DataType::float16);
  const Array weights =
      Array::make({9, 1, 1, 1}, DataType::float16, [](const Index& at) { return static_cast<double>(at[0]); });
  const Tensor wide = conv2d(x, weights.constant()).eval();
  const Tensor total = conv2d(wide, full({1, 9, 1, 1}, 1, DataType::float16));
  EXPECT_THAT(min(total == x * 36).read<bool>(), ElementsAre(true));
}

TEST(Limits, AGraphMayHaveMoreInputsThanTextureUnits) {
  Tensors parts;
  for (int i = 0; i < 75; ++i) parts.push_back(Tensor::from(context(), {3}, ramp(3, static_cast<float>(3 * i))));
  EXPECT_EQ(concat(parts).read<float>(), ramp(225));
  EXPECT_THAT(std::accumulate(parts.begin() + 1, parts.end(), parts[0]).read<float>(), ElementsAre(8325, 8400, 8475));
}

TEST(Limits, NoLoopIsCutShort) {
  // Only the far end counts in each, and a loop that stopped early would miss it.
  constexpr std::int64_t kLength = 270'400;
  const Tensor tail = cast(first_integers(kLength) >= kLength - 100, DataType::float32).eval();
  const Tensor image = reshape(tail, {1, 1, 520, 520});
  EXPECT_THAT(sum(tail).read<float>(), ElementsAre(100));
  EXPECT_THAT(matmul(tail, tail + 1).read<float>(), ElementsAre(200));
  EXPECT_THAT(argmax(tail, 0).read<std::int64_t>(), ElementsAre(kLength - 100));
  EXPECT_THAT(max_pool(image, 520).read<float>(), ElementsAre(1));
  EXPECT_NEAR(average_pool(image, 520).read<float>()[0] * kLength, 100, 1e-3);
  EXPECT_THAT(conv2d(image, full({1, 1, 520, 520}, 2)).read<float>(), ElementsAre(200));
  EXPECT_THAT(conv2d(reshape(tail, {1, -1, 1, 1}), full({1, kLength, 1, 1}, 3)).read<float>(), ElementsAre(300));
  EXPECT_NEAR(softmax(tail * 100).read<float>().back(), 0.01, 1e-7);
  EXPECT_EQ(cumsum(tail + 1, 0).read<float>().back(), kLength + 100);
}

TEST(Limits, LongWorkIsDrawnInPieces) {
  GLContext minimal({.profile = Profile::minimal});
  const Tensor x = Tensor::input(minimal, {1024, 1024});
  EXPECT_GE(compile({x}, {matmul(x, x)}).passes().at(0).draws, 4);
}

TEST(Limits, WhatCannotFitIsRefusedAtOnce) {
  const Tensor row = Tensor::input(context(), {1 << 20});
  EXPECT_ERROR(row + reshape(row, {-1, 1}), limit_exceeded, "add", "[1048576, 1048576]", "1073741824");
  const Tensor square = Tensor::input(context(), {1 << 15, 1 << 15});
  EXPECT_ERROR(matmul(square, square), limit_exceeded, "matmul", "limit");
}

// Outside debug mode a kernel may sample its inputs, with coordinates that are floats.
TEST(Limits, EachTexelOfTheWidestTextureIsReadExactly) {
  GLContext plain({.debug = false});
  const std::int64_t width = plain.capabilities().max_texture_size - 1;
  for (const DataType type : {DataType::float32, DataType::int32, DataType::uint8}) {
    const Array x = Array::make({1, width, 4}, type,
                                [](const Index& at) { return static_cast<double>((at[1] * 7 + at[2]) % 251); });
    const Tensor input = Tensor::input(plain, x.shape, type);
    const Array twice = Array::of(compile({input}, {concat({input, input}, 0)}).run({x.constant()})[0]);
    EXPECT_TRUE(agree(twice, Array::make({2, width, 4}, type, [&](const Index& at) { return x.at(at); }), 0));
  }
}

}  // namespace
}  // namespace gltensor::test
