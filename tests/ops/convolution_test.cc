#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "gl/device/device.h"
#include "runtime/access.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using reference::Geometry;
using testing::ElementsAre;

/// A convolution of awkward sizes.
struct Layer {
  explicit Layer(int axes, DataType type = DataType::float32) : groups(pick(0, 2) == 0 ? pick(2, 3) : 1) {
    // The lanes of a texel share their inputs only in groups of whole texels.
    const auto channels = [&] { return groups > 1 && pick(0, 1) ? 4 * pick(1, 2) : pick(1, groups > 1 ? 5 : 19); };
    Index image{pick(1, 2), 0};
    Index kernel{channels() * groups, channels()};
    image[1] = kernel[1] * groups;
    for (int axis = 0; axis < axes; ++axis) {
      kernel.push_back(pick(1, axes == 3 ? 2 : 4));
      geometry.stride.push_back(pick(1, 3));
      geometry.dilation.push_back(pick(1, 2));
      geometry.before.push_back(pick(0, 3));
      geometry.after.push_back(pick(0, 3));
      image.push_back(
          std::max<std::int64_t>(pick(1, axes == 3 ? 4 : 11), (kernel.back() - 1) * geometry.dilation.back() + 1));
    }
    x = noise(image, type);
    weights = noise(kernel, type);
    bias = noise({kernel[0]}, type);
  }

  [[nodiscard]] ConvOptions options(Activation activation = Activation::none) const {
    return {geometry.stride, geometry.padding(), geometry.dilation, groups, activation};
  }
  [[nodiscard]] Array expected() const {
    return reference::add_bias(reference::conv(x, weights, geometry, groups), bias);
  }
  [[nodiscard]] std::string describe() const {
    return text("{} * {}, groups {}, stride {}, dilation {}, padding {}", x.shape, weights.shape, groups,
                join(geometry.stride), join(geometry.dilation), join(geometry.padding()));
  }

  std::int64_t groups;
  Geometry geometry;
  Array x;
  Array weights;
  Array bias;
};

TEST(Conv2d, AgreesWithTheReferenceOverAwkwardShapes) {
  for (int i = 0; i < 24; ++i) {
    const Layer layer(2, i % 4 == 3 ? DataType::float16 : DataType::float32);
    SCOPED_TRACE(layer.describe());
    const bool rectifies = i % 2 == 0;
    expect_graph(
        {layer.x, layer.bias},
        [&](const Tensors& in) {
          return conv2d(in[0], layer.weights.constant(), in[1],
                        layer.options(rectifies ? Activation::relu : Activation::none));
        },
        reference::apply(layer.expected(), [&](double v) { return rectifies ? std::max(v, 0.0) : v; }));
  }
}

TEST(Conv2d, EveryKernelVariantAgreesWithTheReference) {
  bool half = false;
  for (const compiler::Variant& variant : compiler::kVariants) {
    half = !half;
    const Layer layer(2);
    const auto graph = [&](const Tensors& in) {
      return conv2d(in[0], layer.weights.upload(), layer.bias.upload(), layer.options());
    };
    const compiler::Tuning tuning = compiler::all_with(variant, {half ? Precision::fp16 : Precision::fp32});
    EXPECT_TRUE(agree(run_plan({layer.x}, graph, tuning), layer.expected(), 1e-4, half ? 0x1p-11 : 0))
        << layer.describe() << ", variant " << variant.name;
  }
}

// Each layer reads the cells that the one before wrote, and no size fills them.
TEST(Conv2d, EveryKernelVariantReadsWhatItWrote) {
  const Array x = noise({2, 6, 5, 19});
  const Array dense = noise({21, 6, 3, 3});
  const Array depthwise = noise({21, 1, 3, 3});
  const Array pointwise = noise({13, 21, 1, 1});
  Array expected = reference::conv(x, dense, {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, 1);
  expected = reference::conv(expected, depthwise, {{2, 2}, {1, 1}, {1, 1}, {1, 1}}, 21);
  expected = reference::conv(expected, pointwise, {{1, 1}, {1, 1}, {0, 0}, {0, 0}}, 1);
  const auto graph = [&](const Tensors& in) {
    const Tensor wide = conv2d(in[0], dense.constant(), {.padding = 1});
    return conv2d(conv2d(wide, depthwise.constant(), {.stride = 2, .padding = 1, .groups = 21}), pointwise.constant());
  };
  for (const compiler::Variant& variant : compiler::kVariants) {
    const std::uint64_t before = context().stats().draws;
    EXPECT_TRUE(agree(run_plan({x}, graph, compiler::all_with(variant, {})), expected, 1e-6 * expected.largest()))
        << variant.name;
    if (variant.name == "automatic") continue;
    EXPECT_EQ(context().stats().draws - before > 3, variant.uses_block) << variant.name;
  }
}

TEST(Conv2d, LayersThatDifferInTheirSizesShareAProgram) {
  GLContext fresh;
  const Array x = noise({1, 96, 3, 8});
  const Tensor input = Tensor::input(fresh, x.shape);
  Tensor output = input;
  Array expected = x;
  for (const std::int64_t channels : {80, 112, 96, 128, 80, 144}) {
    const Array weights = noise({channels, expected.shape[1], 1, 1});
    output = conv2d(output, weights.constant());
    expected = reference::conv(expected, weights, {{1, 1}, {1, 1}, {0, 0}, {0, 0}}, 1);
  }
  Plan plan = compile({input}, {output});
  // With cells, the first layer's input has a layout of its own. The last one's output is in no arena.
  const Target& target = runtime::Access::device(fresh)->target();
  EXPECT_EQ(fresh.stats().programs_compiled, 1 + (target.most_planes(16) > 1) + target.traits.has_cheap_barriers);
  EXPECT_TRUE(agree(Array::of(plan.run({x.constant()})[0]), expected, 1e-6 * expected.largest()));
}

TEST(Conv2d, WeightsThatFillAUniformBlockOrGoPastIt) {
  for (const Index& kernel : {Index{9, 132, 3, 3}, Index{5, 6, 11, 11}, Index{2, 1540, 3, 3}}) {
    const Array x = noise({2, kernel[1], kernel[2], kernel[3] + 1});
    const Array weights = noise(kernel);
    const Geometry geometry{{1, 2}, {1, 1}, {1, 0}, {0, 1}};
    const Array expected = reference::conv(x, weights, geometry, 1);
    for (const compiler::Variant& variant : {compiler::Variant{}, compiler::Variant{"", {2, 2}, true}}) {
      const auto graph = [&](const Tensors& in) {
        return conv2d(in[0], weights.constant(), {.stride = {1, 2}, .padding = {1, 0, 0, 1}});
      };
      EXPECT_TRUE(agree(run_plan({x}, graph, compiler::all_with(variant, {})), expected, 4e-6 * expected.largest()))
          << to_string(weights.shape);
    }
  }
}

TEST(Conv2d, WeightsMayBeAPlansInputOrComputed) {
  const Layer layer(2);
  expect_graph(
      {layer.x, layer.weights, layer.bias},
      [&](const Tensors& in) { return conv2d(in[0], -(-in[1]), in[2], layer.options()); }, layer.expected());
}

TEST(Conv2d, PacksAndUploadsWeightsOnce) {
  const Tensor weights = noise({8, 8, 3, 3}).upload();
  const Tensor bias = noise({8}).upload();
  const Tensor x = noise({1, 8, 5, 5}).upload();
  const std::vector<float> first = conv2d(x, weights, bias, {.stride = 2}).read<float>();
  const ContextStats before = context().stats();
  EXPECT_EQ(conv2d(x, weights, bias, {.stride = 2}).read<float>(), first);
  EXPECT_EQ(context().stats().bytes_uploaded, before.bytes_uploaded);
  EXPECT_EQ(context().stats().programs_compiled, before.programs_compiled);
}

TEST(Conv2d, AnInfinityStaysInItsGroupAndItsWindow) {
  for (const std::int64_t width : {1, 3, 4}) {
    Array x = noise({1, 2 * width, 1, 4});
    x.values[0] = INFINITY;
    const Array weights =
        Array::make({2 * width, width, 1, 3}, DataType::float32, [](const Index& /*at*/) { return 0.5; });
    expect_graph(
        {x},
        [&](const Tensors& in) {
          return conv2d(in[0], weights.constant(), {.padding = {0, 2}, .groups = 2});
        },
        reference::conv(x, weights, {{1, 1}, {1, 1}, {0, 2}, {0, 2}}, 2));
  }
}

TEST(Conv, CoversOneAndThreeAxes) {
  for (const int axes : {1, 1, 1, 3, 3}) {
    const Layer layer(axes);
    SCOPED_TRACE(layer.describe());
    expect_graph(
        {layer.x, layer.weights, layer.bias},
        [&](const Tensors& in) { return conv(in[0], in[1], in[2], layer.options()); }, layer.expected());
  }
}

TEST(Conv, DepthwiseWithAnyMultiplier) {
  for (const std::int64_t multiplier : {1, 2, 3}) {
    const Array x = noise({1, 7, 6, 5});
    const Array weights = noise({7 * multiplier, 1, 3, 3});
    expect_graph(
        {x, weights}, [](const Tensors& in) { return conv2d(in[0], in[1], {.padding = 1, .groups = 7}); },
        reference::conv(x, weights, {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, 7));
  }
}

TEST(Conv, AutomaticPaddingPutsTheOddOneAtTheEndThatIsAskedFor) {
  const Tensor x = Tensor::from(context(), {1, 1, 5}, ramp(5, 1));
  const Tensor pair = full({1, 1, 2}, 1);
  EXPECT_THAT(conv(x, pair, {.stride = 2, .auto_pad = AutoPad::same_upper}).read<float>(), ElementsAre(3, 7, 5));
  EXPECT_THAT(conv(x, pair, {.stride = 2, .auto_pad = AutoPad::same_lower}).read<float>(), ElementsAre(1, 5, 9));
  EXPECT_THAT(max_pool(-x, 2, {.auto_pad = AutoPad::same_lower}).read<float>(), ElementsAre(-1, -2, -4));
  EXPECT_THAT(conv_transpose(x, pair, {}, {.auto_pad = AutoPad::same_upper}).read<float>(), ElementsAre(1, 3, 5, 7, 9));
  EXPECT_THAT(conv_transpose(x, pair, {}, {.auto_pad = AutoPad::same_lower}).read<float>(), ElementsAre(3, 5, 7, 9, 5));
}

TEST(ConvTranspose, AgreesWithTheReference) {
  for (const int axes : {1, 2, 2, 2, 2, 2, 3}) {
    Layer layer(axes);
    Index kernel = layer.weights.sizes();
    kernel[0] = layer.x.shape[1];
    layer.weights = noise(kernel);
    layer.bias = noise({kernel[1] * layer.groups});
    Geometry& geometry = layer.geometry;
    geometry.after.assign(axes, 0);
    for (int axis = 0; axis < axes; ++axis)
      geometry.before[axis] = std::min(geometry.before[axis], kernel[2 + axis] - 1);
    const ConvTransposeOptions options{geometry.stride, geometry.padding(), 1, geometry.dilation, layer.groups};
    geometry.after.assign(axes, -1);
    SCOPED_TRACE(layer.describe());
    expect_graph(
        {layer.x, layer.weights, layer.bias},
        [&](const Tensors& in) { return conv_transpose(in[0], in[1], in[2], options); },
        reference::add_bias(reference::conv_transpose(layer.x, layer.weights, geometry, layer.groups), layer.bias));
  }
}

TEST(Pool, AgreesWithTheReference) {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int8}) {
    for (const int axes : {1, 2, 3}) {
      Layer layer(axes, type);
      Geometry& geometry = layer.geometry;
      const Index window(layer.weights.shape.begin() + 2, layer.weights.shape.end());
      for (int axis = 0; axis < axes; ++axis) geometry.before[axis] = geometry.after[axis] = window[axis] / 2;
      SCOPED_TRACE(layer.describe());
      PoolOptions options{geometry.stride, geometry.padding(), geometry.dilation};
      const Array negative = reference::apply(layer.x, [](double v) { return -1 - std::abs(std::round(v * 4)); });
      const Array maxima = reference::pool(negative, window, geometry, reference::max);
      expect_graph(
          {negative}, [&](const Tensors& in) { return max_pool(in[0], window, options); }, maxima);
      expect_graph(
          {negative},
          [&](const Tensors& in) { return gather(reshape(in[0], -1), max_pool_indices(in[0], window, options)); },
          maxima);
      if (!is_floating(type)) continue;
      options.count_padding = axes == 2;
      const auto average = [&](const reference::Line& line) {
        return reference::sum(line) /
               static_cast<double>(options.count_padding ? Shape(window).elements() : line.size());
      };
      expect_graph(
          {layer.x}, [&](const Tensors& in) { return average_pool(in[0], window, options); },
          reference::pool(layer.x, window, geometry, average));
    }
  }
}

TEST(Pool, IndicesAreFoundForValuesThatHalvesCannotHold) {
  const Tensor x = Tensor::from(context(), {1, 1, 40}, ramp(40, 5000.5F)).eval();
  const Tensor indices = max_pool_indices(x, 2).eval({Precision::fp16});
  EXPECT_EQ(indices.read<std::int64_t>(), arange(1, 40, 2, DataType::int64).read<std::int64_t>());
}

TEST(Pool, CeilModeCountsOnlyWhatIsThere) {
  const Tensor x = Tensor::from(context(), {1, 1, 7}, ramp(7, 1));
  const auto near = [](const std::vector<float>& values) { return testing::Pointwise(testing::FloatEq(), values); };
  EXPECT_THAT(average_pool(x, 3, {.ceil_mode = true}).read<float>(), near({2, 5, 7}));
  EXPECT_THAT(average_pool(x, 4, {.padding = {0, 0}, .ceil_mode = true, .count_padding = true}).read<float>(),
              near({2.5, 6}));
  EXPECT_THAT(average_pool(x, 3, {.padding = {0, 1}, .ceil_mode = true, .count_padding = true}).read<float>(),
              near({2, 5, 3.5}));
  EXPECT_THAT(max_pool(-x, 2, {.padding = 1, .ceil_mode = true}).read<float>(), ElementsAre(-1, -2, -4, -6));
  EXPECT_THAT(max_pool_indices(x * 0, 3).read<std::int64_t>(), ElementsAre(0, 3));
}

TEST(Matmul, AgreesWithTheReference) {
  const std::vector<std::pair<Index, Index>> shapes{{{1, 1}, {1, 1}},          {{13, 7}, {7, 9}},
                                                    {{3, 1, 9, 5}, {2, 5, 6}}, {{1, 301}, {301, 10}},
                                                    {{2, 17, 4}, {4, 3}},      {{5, 0}, {0, 2}}};
  const std::array types{DataType::float32, DataType::float16, DataType::int32,
                         DataType::float32, DataType::int8,    DataType::float32};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Array a = noise(shapes[i].first, types[i]);
    const Array b = noise(shapes[i].second, types[i]);
    expect_graph(
        {a, b}, [](const Tensors& in) { return matmul(in[0], in[1]); }, reference::matmul(a, b));
  }
}

TEST(Matmul, ASingleProductWrapsAsASumOfThemDoes) {
  const Tensor x = Tensor::from(context(), {1, 1}, {std::int8_t{100}});
  EXPECT_THAT(cast(matmul(x, x), DataType::int32).read<std::int32_t>(), ElementsAre(10000 % 256));
}

TEST(Matmul, EitherSideMayBeConstantOrAVector) {
  const Array a = noise({75, 6});
  const Array b = noise({6, 13});
  const Array expected = reference::matmul(a, b);
  for (const compiler::Variant& variant : compiler::kVariants) {
    const auto graph = [&](const Tensors& in) { return matmul(in[0], b.constant()); };
    EXPECT_TRUE(agree(run_plan({a}, graph, compiler::all_with(variant, {})), expected, 1e-5)) << variant.name;
  }
  EXPECT_TRUE(agree(run_plan({b}, [&](const Tensors& in) { return matmul(a.constant(), in[0]); }), expected, 1e-5));
  const Array v = noise({6});
  expect_graph(
      {v, b}, [](const Tensors& in) { return matmul(in[0], in[1]); },
      reference::reshape(reference::matmul(reference::reshape(v, {1, 6}), b), {13}));
  expect_graph(
      {a, v}, [](const Tensors& in) { return matmul(in[0], in[1]); },
      reference::reshape(reference::matmul(a, reference::reshape(v, {6, 1})), {75}));
}

}  // namespace
}  // namespace gltensor::test
