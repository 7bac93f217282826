#include <algorithm>
#include <cmath>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

int draws_of(const Plan& plan) {
  int draws = 0;
  for (const PassInfo& pass : plan.passes()) draws += pass.draws;
  return draws;
}

/// The draws that it takes to read a tensor, which must agree with `expected`.
std::uint64_t draws_for(const Tensor& tensor, const Array& expected) {
  const std::uint64_t before = context().stats().draws;
  EXPECT_TRUE(agree(Array::of(tensor), expected, 1e-5 * expected.largest()));
  return context().stats().draws - before;
}

TEST(Fusion, ElementwiseWorkAndIndexMapsAreOneDraw) {
  const Array a = noise({3, 50, 70});
  const Array b = noise({50, 1});
  const Array c = noise({3, 50, 70});
  const Array sum = reference::apply(reference::apply(a, b, std::multiplies()), c,
                                     [](double p, double q) { return std::max(p + q, 0.0); });
  const auto rectified = [&] { return relu(a.upload() * b.upload() + c.upload()); };
  EXPECT_EQ(draws_for(rectified(), sum), 1);
  const Array moved = reference::reshape(reference::transpose(sum, {2, 1, 0}), {100, 105});
  EXPECT_EQ(draws_for(reshape(transpose(rectified()), {100, 105}) * 1, moved), 1);
  EXPECT_EQ(
      draws_for(gltensor::sum(rectified(), 1, {.keep_dims = true}) * 1, reference::reduce(sum, {1}, reference::sum)),
      1);
}

TEST(Fusion, ConvolutionBatchNormAddAndRelu6AreOnePass) {
  for (const std::int64_t groups : {1, 8}) {
    const Array x = noise({1, 8, 20, 20});
    const Array weights = noise({8, 8 / groups, 3, 3});
    const std::array parameters{noise({8}), noise({8}), noise({8}), noise({8}),
                                reference::apply(noise({8}), [](double v) { return v + 3; })};
    const Array convolved =
        reference::add_bias(reference::conv(x, weights, {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, groups), parameters[0]);
    const Array expected = Array::make(x.sizes(), x.type, [&](const Index& at) {
      const auto parameter = [&](int i) { return parameters[i].values[at[1]]; };
      return std::clamp(
          (convolved.at(at) - parameter(3)) / std::sqrt(parameter(4) + 1e-5) * parameter(1) + parameter(2) + x.at(at),
          0.0, 6.0);
    });
    const auto block = [&](const Tensor& input) {
      const Tensor y = conv2d(input, weights.upload(), parameters[0].upload(), {.padding = 1, .groups = groups});
      return relu6(batch_norm(y, parameters[1].upload(), parameters[2].upload(), parameters[3].upload(),
                              parameters[4].upload()) +
                   input);
    };
    EXPECT_LE(draws_for(block(x.upload()), expected), 2) << "one for each bank of weights at most";
    const Tensor input = Tensor::input(context(), x.shape);
    EXPECT_EQ(compile({input}, {block(input)}).passes().size(), 1);
    // Folded into the weights, the normalisation leaves only a bias even when nothing is fused.
    EXPECT_LE(compile({input}, {block(input)}, {.fuse = false}).passes().size(), groups == 1 ? 4 : 5);
  }
}

TEST(Fusion, ConstantsFoldAndDeadOrUnvaryingWorkLeavesThePlan) {
  const Tensor x = Tensor::input(context(), {3});
  const Tensor unused = Tensor::input(context(), {9});
  softmax(x);
  const Tensor folded = sum(exp(full({4, 3}, 0)), 0);
  const Tensor hoisted = max(Tensor::from(context(), {2, 3}, ramp(6)), 0);
  const std::uint64_t draws = context().stats().draws;
  EXPECT_THAT(folded.read<float>(), Each(4));
  EXPECT_EQ(context().stats().draws, draws);
  Plan plan = compile({x, unused}, {x * folded + hoisted});
  EXPECT_EQ(draws_of(plan), 1);
  EXPECT_THAT(plan.run({Tensor::from(context(), {3}, ramp(3)), full({9}, 0)})[0].read<float>(), ElementsAre(3, 8, 13));
}

TEST(Plan, RunsWithNothingCompiledOrAllocated) {
  const Tensor frame = Tensor::input(context(), {1, 3, 12, 12});
  const Tensor box = Tensor::input(context(), {4});
  const Tensor threshold = Tensor::input(context(), {});
  const Tensor features = conv2d(crop_and_resize(frame, box, {6, 6}), full({5, 3, 3, 3}, 1));
  Plan plan = compile({frame, box, threshold}, {cast(features > threshold, DataType::int32)}, {Precision::fp16});
  const Tensor columns = broadcast_to(arange(0, 12), frame.shape());
  for (const float left : {0.0F, 6.0F, 3.0F}) {
    const ContextStats before = context().stats();
    const Tensors outputs = plan.run({columns, Tensor::from(context(), {4}, {left, 0.0F, left + 6, 6.0F}),
                                      Tensor::from(context(), {}, {27 * (left + 2.5F)})});
    EXPECT_EQ(context().stats().programs_compiled, before.programs_compiled);
    EXPECT_EQ(context().stats().objects_created, before.objects_created);
    EXPECT_THAT(min(outputs[0], {0, 1, 2}).read<std::int32_t>(), ElementsAre(0, 0, 1, 1));
  }
}

TEST(Plan, OutputsStayValidWhileHeldAndMayBeFedBack) {
  const Tensor x = Tensor::input(context(), {2, 3});
  Tensors history{full({2, 3}, 0)};
  {
    Plan plan = compile({x}, {x + 1});
    for (int i = 0; i < 8; ++i) history.push_back(plan.run({history.back()})[0]);
  }
  for (int i = 0; i <= 8; ++i) EXPECT_THAT(history[i].read<float>(), Each(i));
}

TEST(Plan, TakesInputsInAnyFormAndGivesOutputsOfAnyKind) {
  const Array values = noise({1, 5, 3, 7});
  const Tensor x = Tensor::input(context(), values.shape);
  const Tensor doubled = conv2d(x, full({5, 1, 1, 1}, 2), {.groups = 5});
  Plan plan =
      compile({x}, {doubled, x, doubled, reshape(doubled, -1), full({2}, 7), slice(x, {.stop = 0}), values.upload()});
  const Array twice = reference::apply(values, [](double v) { return 2 * v; });
  for (const Tensor& input : {values.upload(), values.constant(), values.upload().eval(), -(-values.upload()),
                              values.upload().eval({Precision::fp16})}) {
    const Tensors outputs = plan.run({input});
    for (const int i : {0, 2}) EXPECT_TRUE(agree(Array::of(outputs[i]), twice, 0));
    for (const int i : {1, 6}) EXPECT_TRUE(agree(Array::of(outputs[i]), values, 0));
    EXPECT_EQ(Array::of(outputs[3]).values, twice.values);
    EXPECT_THAT(outputs[4].read<float>(), ElementsAre(7, 7));
    EXPECT_EQ(outputs[5].shape(), (Shape{0, 5, 3, 7}));
  }
}

TEST(Plan, TakesAConvolutionsResultAsAnInputOrAsUnvaryingWork) {
  const Array image = noise({1, 2, 3, 5});
  const Array weights = noise({9, 2, 1, 1});
  const Array features = reference::conv(image, weights, {{1, 1}, {1, 1}, {0, 0}, {0, 0}}, 1);
  const Tensor computed = conv2d(image.upload(), weights.constant());
  const Tensor x = Tensor::input(context(), features.shape);
  const Tensor sum = compile({x}, {x + computed}).run({computed})[0];
  EXPECT_TRUE(agree(Array::of(sum), reference::apply(features, features, std::plus()), 1e-5));
}

TEST(Plan, GoesFromTextureToTexture) {
  const Tensor pixels = Tensor::input(context(), {2, 3, 4}, DataType::uint8);
  Plan plan = compile({pixels}, {to_pixels(1 - from_pixels(pixels))});
  GLPlainTexture input(context(), GLTexture::UI8, 3, 2);
  GLPlainTexture output(context(), GLTexture::UI8, 3, 2);
  const ContextStats before = context().stats();
  for (const float grey : {0.2F, 0.6F}) {
    input.clear({grey, grey, grey, 0});
    plan.run({Tensor::from_texture(input)}, {output});
    EXPECT_FLOAT_EQ(texels(output)[22], 1 - grey);
  }
  EXPECT_EQ(context().stats().bytes_uploaded, before.bytes_uploaded);
  EXPECT_EQ(context().stats().programs_compiled, before.programs_compiled);
  EXPECT_ERROR(plan.run({Tensor::from_texture(input)}, {input}), feedback_loop, "output 0");
  GLPlainTexture small(context(), GLTexture::UI8, 2, 2);
  EXPECT_ERROR(plan.run({Tensor::from_texture(input)}, {small}), shape_mismatch, "output 0", "[2, 3, 4]");
}

TEST(Plan, NamesItsMisuse) {
  const Tensor x = Tensor::input(context(), {2});
  EXPECT_ERROR(compile({}, {x + 1}), unbound, "not among the plan's inputs");
  EXPECT_ERROR(compile({x + 1}, {x}), invalid_argument, "not a placeholder");
  EXPECT_ERROR(compile({x, x}, {x}), invalid_argument, "twice");
  Plan plan = compile({x}, {x + 1});
  EXPECT_ERROR(plan.run({}), invalid_argument, "1 inputs");
  EXPECT_ERROR(plan.run({full({3}, 0)}), shape_mismatch, "[3]", "[2]");
  EXPECT_ERROR(plan.run({full({2}, 0, DataType::int32)}), type_mismatch, "int32", "float32");
  EXPECT_ERROR(plan.run({x}), unbound, "placeholder");
  GLContext other;
  EXPECT_ERROR(plan.run({Tensor::from(other, {2}, ramp(2))}), wrong_context, "run");
  EXPECT_THAT(plan.run({full({2}, 1)})[0].read<float>(), Each(2));
}

TEST(Plan, ReportsItsPassesAndTheirTimes) {
  const Tensor x = Tensor::input(context(), {1, 4, 32, 32});
  Plan plan = compile({x}, {mean(relu(conv2d(x, noise({4, 4, 3, 3}).constant())), 3)});
  const std::vector<PassInfo> passes = plan.profile({noise({1, 4, 32, 32}).upload()});
  ASSERT_EQ(passes.size(), 2);
  EXPECT_EQ(passes[0].name, "conv2d + relu");
  EXPECT_EQ(passes[0].shape, (Shape{1, 4, 30, 30}));
  for (const PassInfo& pass : passes) EXPECT_GT(pass.gpu_seconds, 0);
}

TEST(Plan, AChainOfConvolutionsHoldsAtMostThreeActivations) {
  const Shape shape{1, 8, 48, 48};
  const Array swap =
      Array::make({8, 8, 1, 1}, DataType::float32, [](const Index& at) { return at[0] == (at[1] + 1) % 8; });
  const Tensor weights = swap.constant();
  const Tensor x = Tensor::input(context(), shape);
  Tensor y = x;
  for (int i = 0; i < 100; ++i) y = conv2d(y, weights);
  const Array values = noise({shape.begin(), shape.end()});
  Plan plan = compile({x}, {y});
  EXPECT_TRUE(agree(Array::of(plan.run({values.upload()})[0]),
                    reference::remap(values, values.sizes(), [](Index& at) { at[1] = (at[1] + 4) % 8; }), 0));
  const std::size_t activation = shape.elements() * sizeof(float);
  EXPECT_GE(plan.gpu_bytes(), 2 * activation);
  // What is in an arena cannot share the output's texture, and a block of weights may be padded to 32 KiB.
  const std::size_t held = context().capabilities().texture_barriers ? 4 : 3;
  EXPECT_LE(plan.gpu_bytes(), held * activation + 32768 + swap.values.size() * sizeof(float));
}

TEST(Plan, AVeryLongChainIsBuiltRunAndDestroyed) {
  Tensor data = Tensor::from(context(), {1}, {0.0F});
  Tensor constant = full({1}, 0);
  for (int i = 0; i < 100'000; ++i) {
    data = data + 1;
    constant = constant + 1;
  }
  EXPECT_THAT(data.read<float>(), ElementsAre(100'000));
  EXPECT_THAT(constant.read<float>(), ElementsAre(100'000));
}

TEST(Caches, HoldABoundedNumberOfPrograms) {
  GLContext own;
  const GLContext::Scope scope(own);
  const Tensor x = Tensor::input(own, {1}, DataType::int32);
  Plan first = compile({x}, {x + 1});
  for (int i = 2; i < 300; ++i) EXPECT_EQ(compile({x}, {x + i}).passes().size(), 1);
  EXPECT_EQ(cache_usage(own).programs, 256);
  EXPECT_THAT(first.run({Tensor::from(own, {1}, {5})})[0].read<std::int32_t>(), ElementsAre(6));
}

TEST(Caches, HoldBoundedMemoryAndCanBeReleased) {
  GLContext own;
  const auto work = [&](std::int64_t size) { return (Tensor::from(own, {1}, {1.0F}) + full({size}, 0)).eval(); };
  const GLContext::Scope scope(own);
  EXPECT_THAT(work(1).read<float>(), ElementsAre(1));
  release_caches(own);
  const ContextStats bare = own.stats();
  for (std::int64_t i = 0; i < 12; ++i) work((4 << 20) + i * 8192);
  EXPECT_THAT(work(2).read<float>(), ElementsAre(1, 1));
  const CacheUsage usage = cache_usage(own);
  EXPECT_GT(usage.programs, 0);
  EXPECT_GT(usage.transfer_bytes, 0);
  EXPECT_THAT(usage.texture_bytes, testing::AllOf(testing::Gt(64 << 20), testing::Le(128 << 20)));
  release_caches(own);
  EXPECT_EQ(own.stats().live_objects, bare.live_objects);
  EXPECT_EQ(own.stats().live_bytes, bare.live_bytes);
}

}  // namespace
}  // namespace gltensor::test
