// The versions, modes and types that ONNX's own tests leave out.
#include <cmath>

#include "onnx/builder.h"

namespace gltensor::test {
namespace {

/// One node's last output. Its first input is the model's and the others are weights; one with no values is omitted.
Array run_node(int opset, const std::string& type, const std::vector<Array>& inputs, const Message& attributes,
               DataType result, std::size_t outputs = 1) {
  ModelBuilder builder(opset);
  builder.input("0", inputs[0].sizes(), inputs[0].type);
  Names names{"0"};
  for (const Array& input : std::span(inputs).subspan(1)) {
    names.push_back(input.values.empty() ? "" : std::to_string(names.size()));
    if (!input.values.empty()) builder.weight(names.back(), input);
  }
  Names results(outputs);
  results.back() = "y";
  return Array::of(builder.node(type, names, results, attributes)
                       .output("y", result)
                       .load()
                       .run(context(), {inputs[0].upload()})[0]);
}

testing::AssertionResult gives(int opset, const std::string& type, const std::vector<Array>& inputs,
                               const Message& attributes, const Array& expected, std::size_t outputs = 1) {
  return agree(run_node(opset, type, inputs, attributes, expected.type, outputs), expected, 1e-6,
               is_floating(expected.type) ? 1e-5 : 0);
}

Array single(DataType type, double value) { return {{}, type, {value}}; }
Array image_row(const std::vector<double>& values) { return floats({1, 1, 1, std::ssize(values)}, values); }

TEST(OnnxOperators, BeforeNumpyBroadcasting) {
  const Array x = floats({2, 2, 1}, {-1, -2, -3, 4});
  const Array pair = floats({2}, {10, 20});
  EXPECT_TRUE(
      gives(6, "Add", {x, pair}, attribute("broadcast", 1) + attribute("axis", 0), floats({2, 2, 1}, {9, 8, 17, 24})));
  EXPECT_TRUE(gives(6, "PRelu", {x, pair}, {}, floats({2, 2, 1}, {-10, -40, -30, 4})));
  EXPECT_TRUE(gives(7, "PRelu", {floats({2, 1, 2}, x.values), pair}, {}, floats({2, 1, 2}, {-10, -40, -30, 4})));
}

TEST(OnnxOperators, AttributesThatBecameInputs) {
  const Array x = floats({4}, {1, 4, 2, 3});
  EXPECT_TRUE(gives(6, "Clip", {x}, attribute("max", 2.5F), floats({4}, {1, 2.5, 2, 2.5})));
  EXPECT_TRUE(gives(9, "Slice", {x}, attribute("starts", Index{1}) + attribute("ends", Index{INT64_MAX}),
                    floats({3}, {4, 2, 3})));
  EXPECT_TRUE(gives(9, "TopK", {x}, attribute("k", 2), floats({2}, {4, 3})));
  EXPECT_TRUE(gives(9, "Pad", {x}, attribute("pads", Index{1, -2}) + attribute("value", 7.F), floats({3}, {7, 1, 4})));
}

TEST(OnnxOperators, SoftmaxFlattensBeforeOpset13) {
  const Array zeros = floats({1, 2, 2}, {0, 0, 0, 0});
  EXPECT_TRUE(gives(12, "Softmax", {zeros}, {}, floats({1, 2, 2}, std::vector(4, 0.25))));
  EXPECT_TRUE(gives(13, "Softmax", {zeros}, attribute("axis", 1), floats({1, 2, 2}, std::vector(4, 0.5))));
}

TEST(OnnxOperators, ShapesAtTheirEdges) {
  EXPECT_TRUE(gives(13, "Slice", {floats({2}, {1, 2}), int64s({-9}), int64s({-9}), int64s({0}), int64s({-1})}, {},
                    floats({1}, {1})));
  EXPECT_EQ(run_node(13, "Reshape", {floats({0, 3, 4}, {}), int64s({0, -1})}, {}, DataType::float32).shape,
            (Shape{0, 12}));
  const auto scalar = [](std::int64_t value) { return Tensor::constant({}, {value}); };
  ModelBuilder range;
  for (const char* name : {"a", "b", "c"}) range.input(name, {}, DataType::int64);
  const Model model = range.node("Range", {"a", "b", "c"}, {"y"}).output("y", DataType::int64).load();
  EXPECT_EQ(model({scalar(INT64_MAX - 3), scalar(INT64_MAX), scalar(2)})[0].read<std::int64_t>(),
            (Index{INT64_MAX - 3, INT64_MAX - 1}));
}

TEST(OnnxOperators, Int64HasAllItsBits) {
  const Array huge = single(DataType::int64, 0x1p40);
  EXPECT_TRUE(gives(13, "Min", {int64s({5}), huge}, {}, int64s({5})));
  EXPECT_TRUE(gives(13, "Add", {int64s({5}), huge}, {}, int64s({0x10000000005})));
}

TEST(OnnxOperators, AScaleStandsForTheRatioThatItRoundsFrom) {
  const Message floors = attribute("coordinate_transformation_mode", "asymmetric") + attribute("nearest_mode", "floor");
  constexpr std::int64_t kWidth = 97;
  const Array x = Array::make({1, 1, 1, kWidth}, DataType::float32, [](const Index& at) { return at[3]; });
  for (const auto& ratio : std::vector<Index>{{1, 3}, {1, 10}, {3, 5}, {6, 5}, {8, 5}, {7, 20}, {11, 10}}) {
    const Array scales = floats({4}, {1, 1, 1, static_cast<double>(ratio[0]) / static_cast<double>(ratio[1])});
    const Array expected = Array::make({1, 1, 1, kWidth * ratio[0] / ratio[1]}, DataType::float32,
                                       [&](const Index& at) { return at[3] * ratio[1] / ratio[0]; });
    EXPECT_TRUE(gives(13, "Resize", {x, {}, scales}, floors, expected)) << ratio[0] << "/" << ratio[1];
  }
}

TEST(OnnxOperators, APoolsWindowMayBeLargerThanItsInput) {
  const Array x = floats({1, 1, 2, 2}, {1, 2, 3, 4});
  const Message window = attribute("kernel_shape", Index{3, 3});
  const Message strided = window + attribute("strides", Index{2, 2});
  EXPECT_TRUE(gives(13, "MaxPool", {x}, strided, image_row({4})));
  EXPECT_TRUE(gives(13, "AveragePool", {x}, strided, image_row({2.5})));
  EXPECT_ERROR(run_node(13, "MaxPool", {x}, window, x.type), shape_mismatch, "reaches 3");
  EXPECT_ERROR(run_node(13, "Conv", {x, noise({1, 1, 3, 3})}, strided, x.type), shape_mismatch, "reaches 3");
}

TEST(OnnxOperators, ConcatSkipsAnEmptyInputOfAnyShape) {
  const Array x = noise({2, 3});
  for (const Index& empty : {Index{0, 0}, Index{0}, Index{5, 0}})
    EXPECT_TRUE(gives(13, "Concat", {noise(empty), x}, attribute("axis", 0), x));
}

TEST(OnnxOperators, MuchConstantWorkRunsOnceOnTheGpu) {
  const Array queries = noise({700, 512});
  const Array weights = noise({512, 400});
  Model model = ModelBuilder()
                    .input("x", {700, 400})
                    .weight("q", queries)
                    .weight("w", weights)
                    .node("MatMul", {"q", "w"}, {"m"})
                    .node("Add", {"x", "m"}, {"y"})
                    .output("y")
                    .load();
  const Tensor x = full({700, 400}, 1);
  EXPECT_EQ(model.plan(context(), {x})->passes().size(), 1);
  EXPECT_TRUE(agree_to_rounding(Array::of(model.run(context(), {x})[0]),
                                Array::of(matmul(queries.upload(), weights.upload()) + 1), Precision::fp32));
}

TEST(OnnxOperators, ReductionsOfNoAxesAndOfIntegers) {
  const Message no_axes = attribute("noop_with_empty_axes", 1);
  EXPECT_TRUE(gives(18, "ReduceSumSquare", {floats({2}, {-3, 2})}, no_axes, floats({2}, {9, 4})));
  EXPECT_TRUE(gives(18, "ReduceL2", {{{3, 2}, DataType::int32, {3, 4, 20, 21, 2, 2}}, int64s({1})},
                    attribute("keepdims", 0), {{3}, DataType::int32, {5, 29, 2}}));
  EXPECT_TRUE(gives(13, "Gemm", {{{1, 1}, DataType::int32, {3}}, {{1, 1}, DataType::int32, {5}}},
                    attribute("alpha", 0.5F), {{1, 1}, DataType::int32, {7}}));
}

TEST(OnnxOperators, ResizeAsOlderExportersMeanIt) {
  const auto by = [](double scale) { return floats({4}, {1, 1, 1, scale}); };
  EXPECT_TRUE(gives(9, "Upsample", {image_row({0, 4}), by(2)}, attribute("mode", "linear"), image_row({0, 2, 4, 4})));
  EXPECT_TRUE(gives(6, "Upsample", {image_row({0, 4})}, attribute("height_scale", 1.F) + attribute("width_scale", 2.F),
                    image_row({0, 0, 4, 4})));
  EXPECT_TRUE(gives(10, "Resize", {image_row({1, 2, 3, 4}), by(0.6)}, {}, image_row({1, 3})));
  const Message floors = attribute("coordinate_transformation_mode", "asymmetric") + attribute("nearest_mode", "floor");
  EXPECT_TRUE(gives(13, "Resize", {image_row({0, 1, 2, 3, 4, 5}), {}, by(1.0 / 3)}, floors, image_row({0, 3})));
  const Array ten = image_row({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ(run_node(13, "Resize", {ten, {}, by(0.7)}, {}, DataType::float32).shape, (Shape{1, 1, 1, 7}));
  // An axis that keeps its size is left alone, whatever the mode would make of it.
  EXPECT_TRUE(
      gives(11, "Resize", {floats({2, 1}, {1, 2}), {}, floats({2}, {1, 2})},
            attribute("coordinate_transformation_mode", "tf_half_pixel_for_nn") + attribute("nearest_mode", "ceil"),
            floats({2, 2}, {1, 1, 2, 2})));
}

TEST(OnnxOperators, Windows) {
  const Array x = image_row({1, 2, 3});
  EXPECT_TRUE(gives(8, "Conv", {x, image_row({1, 1})}, attribute("auto_pad", "") + attribute("pads", Index{0, 1, 0, 0}),
                    image_row({1, 3, 5})));
  const Message stride = attribute("strides", Index{1, 2});
  EXPECT_TRUE(gives(
      19, "MaxPool", {x},
      attribute("kernel_shape", Index{1, 2}) + stride + attribute("auto_pad", "VALID") + attribute("ceil_mode", 1),
      image_row({2})));
  const Array taps = image_row({1, 10, 100});
  EXPECT_TRUE(gives(11, "ConvTranspose", {x, taps}, stride + attribute("auto_pad", "SAME_LOWER"),
                    image_row({10, 102, 20, 203, 30, 300})));
  EXPECT_TRUE(gives(11, "ConvTranspose", {x, image_row({1})}, stride + attribute("output_shape", Index{1, 1, 1, 7}),
                    image_row({1, 0, 2, 0, 3, 0, 0})));
  EXPECT_TRUE(gives(12, "MaxPool", {floats({1, 2, 2, 1, 3}, {0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9})},
                    attribute("kernel_shape", Index{2, 1, 3}) + attribute("storage_order", 1),
                    {{1, 2, 1, 1, 1}, DataType::int64, {2, 11}}, 2));
}

TEST(OnnxOperators, Normalization) {
  const Message exact = attribute("epsilon", 0.F);
  const Array ones = floats({1, 2}, {1, 1});
  EXPECT_TRUE(gives(7, "BatchNormalization", {floats({1, 1, 2}, {4, 4}), ones, ones, floats({1, 2}, {0, 2}), ones},
                    exact + attribute("spatial", 0), floats({1, 1, 2}, {5, 3})));
  // The variance would overflow as a half.
  EXPECT_TRUE(gives(
      15, "BatchNormalization",
      {{{1}, DataType::float16, {1024}}, floats({1}, {1}), floats({1}, {0}), floats({1}, {0}), floats({1}, {0x1p20})},
      exact, {{1}, DataType::float16, {1}}));
  EXPECT_TRUE(gives(18, "GroupNormalization", {floats({1, 4}, {0, 2, 5, 1}), floats({2}, {2, 3}), floats({2}, {0, 10})},
                    exact + attribute("num_groups", 2), floats({1, 4}, {-2, 2, 13, 7})));
}

TEST(OnnxOperators, QuantizedSumsAreExactInBothPrecisions) {
  const Array x = Array::make({1, 64, 5, 5}, DataType::uint8, [](const Index& /*at*/) { return pick(200, 255); });
  const Array w = Array::make({2, 64, 1, 1}, DataType::int8, [](const Index& /*at*/) { return pick(60, 127); });
  const std::vector<double> scales{0x1p-13, 0x1p-14};
  const std::vector<double> bias{-900, 70000};
  const Array expected = Array::make({1, 2, 5, 5}, DataType::uint8, [&](const Index& at) {
    double total = bias[at[1]];
    for (std::int64_t c = 0; c < 64; ++c)
      total += (x.at({0, c, at[2], at[3]}) - 3) * (w.at({at[1], c, 0, 0}) + static_cast<double>(at[1]));
    return std::nearbyint(total * scales[at[1]]) + 5;
  });
  ModelBuilder builder(10);
  builder.input("x", x.sizes(), x.type)
      .weight("one", single(DataType::float32, 1))
      .weight("xz", single(DataType::uint8, 3));
  builder.weight("w", w).weight("ws", floats({2}, scales)).weight("wz", {{2}, DataType::int8, {0, -1}});
  builder.weight("yz", single(DataType::uint8, 5)).weight("b", {{2}, DataType::int32, bias});
  builder.node("QLinearConv", {"x", "one", "xz", "w", "ws", "wz", "one", "yz", "b"}, {"y"})
      .output("y", DataType::uint8);
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    EXPECT_TRUE(agree(Array::of(builder.load({.precision = precision}).run(context(), {x.upload()})[0]), expected, 0));
  }
}

TEST(OnnxOperators, MicrosoftsQuantizedOperators) {
  const auto real = [](double value) { return single(DataType::float32, value); };
  const auto level = [](double value) { return single(DataType::int8, value); };
  const Array x{{1, 2, 2}, DataType::int8, {10, 20, 30, 100}};
  EXPECT_TRUE(gives(13, "com.microsoft:QLinearAdd",
                    {x, real(1), level(10), level(4), real(2), {}, real(0.5), level(-1)}, {},
                    {{1, 2, 2}, DataType::int8, {15, 35, 55, 127}}));
  const std::vector<Array> pooled{x, real(1), level(10), real(0.5), level(1)};
  const char* pool = "com.microsoft:QLinearGlobalAveragePool";
  EXPECT_TRUE(gives(13, pool, pooled, {}, {{1, 2, 1}, DataType::int8, {11, 111}}));
  EXPECT_TRUE(gives(13, pool, pooled, attribute("channels_last", 1), {{1, 1, 2}, DataType::int8, {21, 101}}));
}

}  // namespace
}  // namespace gltensor::test
