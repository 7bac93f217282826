#include <cmath>

#include "runtime/access.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Tensor, EveryTypeAndRankGoesToTheGpuAndBack) {
  const std::vector<Index> shapes{{},    {1}, {5, 3}, {3, 5, 1}, {3, 5, 2}, {2, 13, 3, 5}, {2, 1, 3, 1, 2, 1, 2, 3},
                                  {4099}};
  std::size_t next = 0;
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int32, DataType::int64, DataType::int8,
                              DataType::uint8, DataType::boolean}) {
    for (int i = 0; i < 3; ++i) {
      const Array x = noise(shapes[next++ % shapes.size()], type);
      const std::uint64_t draws = context().stats().draws;
      EXPECT_TRUE(agree(Array::of(x.upload().eval()), x, 0));
      EXPECT_GT(context().stats().draws, draws);
    }
  }
}

TEST(Tensor, KeepsEveryBitOfFloat32AndInt32) {
  const std::vector<float> floats{70000, 2049.5F, 1e-30F, -3e38F, 16777215};
  EXPECT_EQ((-(-Tensor::from(context(), {5}, floats))).read<float>(), floats);
  const Tensor ints = Tensor::from(context(), {3}, {INT32_MAX, INT32_MIN, 16777217});
  EXPECT_THAT((ints + 1).read<std::int32_t>(), ElementsAre(INT32_MIN, INT32_MIN + 1, 16777218));
  EXPECT_THAT(max(ints).read<std::int32_t>(), ElementsAre(INT32_MAX));
}

TEST(Tensor, WorkThatCancelsItsInputsStillRuns) {
  for (const bool debug : {false, true}) {
    GLContext own({.debug = debug});
    const Tensor a = Tensor::from(own, {1}, {1});
    const Tensor b = Tensor::from(own, {3}, {1, 2, 3});
    EXPECT_THAT((b + 0 - b).read<std::int32_t>(), Each(0));
    EXPECT_THAT((where(a < b, a, 3) * 0).read<std::int32_t>(), Each(0));
  }
}

TEST(Tensor, HalfPrecisionIsChosenAndNotImposed) {
  const Tensor x = Tensor::from(context(), {20}, std::vector<float>(20, 2049));
  EXPECT_THAT(x.eval().read<float>(), Each(2049));
  EXPECT_THAT(x.eval({Precision::fp16}).read<float>(), Each(2048));
}

TEST(Tensor, EmptyOnesPassThroughOperators) {
  const Tensor none = Tensor::from(context(), {0, 3, 4, 4}, std::vector<float>());
  const Tensor y = softmax(matmul(mean(relu(conv2d(none, full({2, 3, 3, 3}, 1))), {2, 3}), full({2, 5}, 1)));
  EXPECT_EQ(y.shape(), (Shape{0, 5}));
  EXPECT_THAT(y.read<float>(), testing::IsEmpty());
  EXPECT_EQ(resize(max_pool(none, 2), {3, 3}).shape(), (Shape{0, 3, 3, 3}));
  EXPECT_EQ(top_k(cumsum(instance_norm(none, {}, {}), 0), 2).values.shape(), (Shape{0, 3, 4, 2}));
  const Array some = noise({1, 3, 4, 4});
  EXPECT_TRUE(agree(Array::of(concat({none, some.upload(), none})), some, 0));
}

TEST(Tensor, ComputesItsValuesOnce) {
  const Tensor y = noise({7}).upload() + 1;
  const std::vector<float> first = y.read<float>();
  const std::uint64_t draws = context().stats().draws;
  EXPECT_EQ(y.read<float>(), first);
  EXPECT_EQ(reshape(y, {1, 7}).read<float>(), first);
  EXPECT_EQ(context().stats().draws, draws);
}

TEST(Tensor, AReferenceToItsShapeOutlivesComputingIt) {
  const Tensor read = noise({2, 7}).upload() + 1;
  const Tensor awaited = noise({2, 7}).upload() + 1;
  const std::vector shapes{&read.shape(), &awaited.shape()};
  EXPECT_EQ(Tensor::constant(read.shape(), read.read<float>()).shape(), (Shape{2, 7}));
  awaited.wait();
  EXPECT_EQ(shapes, (std::vector{&read.shape(), &awaited.shape()}));
}

TEST(Tensor, AReferenceToItsShapeLastsWhileWorkOnItIsPending) {
  Tensor x = noise({2, 7}).upload() + 1;
  const Shape& shape = x.shape();
  x = x * 2;
  EXPECT_EQ(shape, (Shape{2, 7}));

  x.wait();
  const Shape& computed = x.shape();
  x = x * 2;
  EXPECT_EQ(computed, (Shape{2, 7}));
}

TEST(Tensor, ReadsAndWritesTexturesOfEveryType) {
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT, GLTexture::FP32, GLTexture::FP32_COMPAT,
                                     GLTexture::UI8, GLTexture::R8, GLTexture::RG8, GLTexture::I32}) {
    GLPlainTexture texture(context(), type, 5, 3, {.row_padding = 1});
    const Array values = noise({3, 5, texture.channels()}, Tensor::from_texture(texture).type());
    values.upload().write_to(texture);
    EXPECT_TRUE(agree(Array::of(Tensor::from_texture(texture)), values, 0));
    EXPECT_TRUE(agree(Array::of(flip(Tensor::from_texture(texture), 0)),
                      reference::remap(values, values.sizes(), [](Index& at) { at[0] = 2 - at[0]; }), 0));
  }
}

TEST(Tensor, NeverShowsATextureThatHasChangedSince) {
  GLPlainTexture texture(context(), GLTexture::FP32, 1, 1, {.data = ramp(4)});
  const Tensor lazy = Tensor::from_texture(texture) + 1;
  const Tensor kept = Tensor::from_texture(texture).eval();
  EXPECT_ERROR(lazy.write_to(texture), feedback_loop, "also an input");
  texture.clear();
  EXPECT_ERROR(lazy.read<float>(), invalid_state, "written to since");
  EXPECT_EQ(kept.read<float>(), ramp(4));
}

TEST(Mistakes, ThrowAtTheCallAndNameTheOperatorAndBothShapes) {
  const Tensor a = noise({2, 3}).upload();
  const Tensor b = noise({4, 5}).upload();
  const Tensor image = noise({1, 3, 4, 4}).upload();
  const Tensor ints = noise({3}, DataType::int32).upload();
  EXPECT_ERROR(a + b, shape_mismatch, "add", "[2, 3]", "[4, 5]");
  EXPECT_ERROR(a * ints, type_mismatch, "multiply", "[2, 3] float32", "[3] int32");
  EXPECT_ERROR(ints + 0.5, type_mismatch, "add", "0.5", "int32");
  EXPECT_ERROR(cast(ints, DataType::uint8) < 300, type_mismatch, "less", "300", "uint8");
  EXPECT_ERROR(sqrt(ints), type_mismatch, "sqrt", "[3] int32");
  EXPECT_ERROR(where(a, a, a), type_mismatch, "where", "bool");
  EXPECT_ERROR(matmul(a, b), shape_mismatch, "matmul", "[2, 3]", "[4, 5]");
  EXPECT_ERROR(matmul(image, full({2, 4, 4}, 0)), shape_mismatch, "matmul", "[1, 3, 4, 4]", "[2, 4, 4]");
  EXPECT_ERROR(concat({a, b}, 1), shape_mismatch, "concat", "[2, 3]", "[4, 5]");
  EXPECT_ERROR(reshape(a, {4, -1}), shape_mismatch, "reshape", "[2, 3]", "[4, -1]");
  EXPECT_ERROR(broadcast_to(a, {3}), shape_mismatch, "broadcast_to", "[2, 3]", "[3]");
  EXPECT_ERROR(transpose(a, {0, 0}), invalid_argument, "transpose", "twice");
  EXPECT_ERROR(sum(a, 2), invalid_argument, "sum", "axis 2", "[2, 3]");
  EXPECT_ERROR(gather(a, a), type_mismatch, "gather", "indices");
  EXPECT_ERROR(conv2d(a, b), shape_mismatch, "conv2d", "4 axes", "[2, 3]");
  EXPECT_ERROR(conv2d(image, full({8, 2, 3, 3}, 0)), shape_mismatch, "conv2d", "[1, 3, 4, 4]", "[8, 2, 3, 3]");
  EXPECT_ERROR(conv2d(image, full({8, 3, 5, 5}, 0)), shape_mismatch, "conv2d", "[5, 5]", "[1, 3, 4, 4]");
  EXPECT_ERROR(conv2d(image, full({8, 3, 1, 1}, 0), full({3}, 0)), shape_mismatch, "bias is [3]", "[8]");
  EXPECT_ERROR(conv2d(image, full({8, 3, 1, 1}, 0), {.stride = 0}), invalid_argument, "conv2d", "stride");
  EXPECT_ERROR(max_pool(image, {2, 2, 2}), invalid_argument, "max_pool", "window");
  EXPECT_ERROR(grid_sample(image, image), shape_mismatch, "grid_sample", "[1, 3, 4, 4]");
  EXPECT_ERROR(crop(image, {2, 2, 3, 1}), invalid_argument, "crop", "3x1 at (2, 2)");
  EXPECT_ERROR(relu(Tensor()), invalid_state, "relu");
  EXPECT_ERROR(Tensor::from(context(), {2, 2}, ramp(3)), shape_mismatch, "[2, 2]", "3 were given");
  EXPECT_ERROR(a.read<std::int32_t>(), type_mismatch, "float32", "int32");
  EXPECT_ERROR(relu(Tensor::input(context(), {2})).read<float>(), unbound, "placeholder");
  GLContext other;
  EXPECT_ERROR(a + Tensor::from(other, {}, {1.0F}), wrong_context, "add");
  GLPlainTexture texture(context(), GLTexture::UI8, 4, 4);
  EXPECT_ERROR(image.write_to(texture), shape_mismatch, "[1, 3, 4, 4]", "[4, 4, 4]");
}

TEST(Tensor, WaitComputesItAndLeavesItOnTheGpu) {
  const Tensor y = reshape(Tensor::from(context(), {4}, ramp(4)) * 2, {2, 2});
  const std::uint64_t before = context().stats().draws;
  y.wait();
  EXPECT_EQ(context().stats().draws, before + 1);
  y.wait();
  EXPECT_THAT(y.read<float>(), testing::ElementsAre(0, 2, 4, 6));
  EXPECT_EQ(context().stats().draws, before + 1);
  EXPECT_ERROR(Tensor::input(context(), {4}).wait(), unbound, "placeholder");
}

TEST(Tensor, ALoanIsCopiedOnlyForWhatOutlivesIt) {
  std::vector<float> memory{1, 2, 3};
  Tensor kept;
  {
    const TensorLoan loan({3}, memory);
    EXPECT_EQ(runtime::host_values(runtime::Access::node(loan.tensor()))->data(), memory.data());
    kept = loan.tensor() * Tensor::from(context(), {1}, {2.0F});
  }
  memory.assign(3, 0);
  kept.read_bytes(std::as_writable_bytes(std::span(memory)));
  EXPECT_THAT(memory, testing::ElementsAre(2, 4, 6));
  EXPECT_ERROR(kept.read_bytes({}), shape_mismatch, "12 bytes");
  EXPECT_ERROR(TensorLoan({4}, memory), shape_mismatch, "4 values");
}

}  // namespace
}  // namespace gltensor::test
