// The file format. cases.py has the operators.
#include "gltensor/tflite/format.h"
#include "tflite/builder.h"
#include "tflite/loading.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

/// Multiplies its input by a number.
LiteBuilder scaling(double factor) {
  LiteBuilder model;
  const int x = model.input("x", {1}, {{{7, Int32s{-1}}}});
  model.outputs = {model.tensor("y", {1})};
  model.node(Builtin::mul, {x, model.weight(floats({1}, {factor}))}, model.outputs);
  return model;
}

float factor_of(Model model) { return model.run(context(), {full({3}, 1)})[0].read<float>().at(2); }

TEST(TfliteReading, TellsTheFormatByTheContentsWhereverTheyLie) {
  const Folder folder;
  folder.write("misnamed.onnx", scaling(2).bytes());
  const Model model = Model::load(folder / "misnamed.onnx");
  EXPECT_EQ(model.info().format, ModelFormat::tflite);
  EXPECT_EQ(model.info().operators, (std::map<std::string, int>{{"MUL", 1}}));
  EXPECT_EQ(to_string(model.inputs()[0]), "float32 [?]");
  const std::string shifted = "." + scaling(3).bytes();
  EXPECT_EQ(factor_of(load_bytes(std::string_view(shifted).substr(1))), 3);
}

TEST(TfliteReading, FillsInSparseHalvesWithBlocks) {
  const auto with_columns = [](const Int32s& columns) {
    const auto list = [](const Int32s& values) { return Inner{{Flat{{{0, values}}}}}; };
    const Flat rows{{{0, std::uint8_t{1}},
                     {2, std::uint8_t{1}},
                     {3, list({0, 1, 1, 3})},
                     {4, std::uint8_t{1}},
                     {5, list(columns)}}};
    const Flat sparsity{{{0, Int32s{0, 1, 2}}, {1, Int32s{1}}, {2, Flats{Flat{{{1, 3}}}, rows, Flat{{{1, 2}}}}}}};
    LiteBuilder model;
    const int stored =
        model.weight({{6}, DataType::float16, {1, 2, 3, 4, 5, 6}}, {{{0, Int32s{3, 4}}, {6, Inner{{sparsity}}}}});
    const int dense = model.tensor("dense", {3, 4}, {{{1, std::uint8_t{1}}}});
    model.outputs = {model.tensor("y", {3, 4})};
    model.node(Builtin::densify, {stored}, {dense});
    model.node(Builtin::dequantize, {dense}, model.outputs);
    return model.load();
  };
  EXPECT_THAT(with_columns({1, 0, 1})({})[0].read<float>(), ElementsAre(0, 0, 1, 2, 0, 0, 0, 0, 3, 4, 5, 6));
  EXPECT_ERROR(with_columns({1, 0, 2}), bad_file, "\"weight\"", "sparse");
  EXPECT_ERROR(with_columns({1, 0}), bad_file, "sparse");
}

TEST(TfliteReading, TakesLabelsAndNormalisationFromTheMetadata) {
  const Model model = load_bytes(colour_classifier());
  const TensorInfo& input = model.inputs()[0];
  EXPECT_THAT(input.mean, ElementsAre(0));
  EXPECT_THAT(input.deviation, ElementsAre(255));
  EXPECT_EQ(input.quantization.value_or(Quantization()).zero_point, -100);
  EXPECT_THAT(model.outputs()[0].labels, ElementsAre("red", "green", "blue"));
}

TEST(TfliteReading, OpensTheModelsInsideABundle) {
  const std::string inner = zip_of({{"b.tflite", scaling(3).bytes()}, {"geometry.binarypb", "no model"}});
  const std::string bundle = std::string(2, '\0') + zip_of({{"a.tflite", scaling(2).bytes()}, {"inner.task", inner}});
  const Folder folder;
  folder.write("all.task", bundle);
  EXPECT_THAT(bundled_models(folder / "all.task"), ElementsAre("a.tflite", "inner.task/b.tflite"));
  EXPECT_EQ(factor_of(Model::load(folder / "all.task", {.member = "inner.task/b.tflite"})), 3);
  EXPECT_EQ(factor_of(load_bytes(bundle, {.member = "a.tflite"})), 2);
  EXPECT_EQ(factor_of(load_bytes(inner)), 3) << "the only one needs no name";
  EXPECT_ERROR(load_bytes(bundle), invalid_argument, "several", "\"a.tflite\", \"inner.task/b.tflite\"");
  EXPECT_ERROR(load_bytes(bundle, {.member = "b.tflite"}), unknown_name, "\"b.tflite\"", "\"a.tflite\"");
  EXPECT_ERROR(load_bytes(scaling(2).bytes(), {.member = "a.tflite"}), unknown_name, "no bundle");
  EXPECT_ERROR(load_bytes(zip_of({{"a.tflite", "deflated"}}, 8)), unsupported, "\"a.tflite\" is compressed");
  EXPECT_ERROR(load_bytes(zip_of({{"data.pkl", "no model"}})), bad_file, "zip archive");
  EXPECT_ERROR(load_bytes(bundle.substr(0, bundle.size() / 2)), bad_file, "zip archive");
}

TEST(TfliteRefusal, ListsAllThatIsUnsupported) {
  LiteBuilder model;
  const int x = model.input("x", {2});
  model.input("text", {1}, {{{1, std::uint8_t{5}}}});
  model.node(Builtin::svdf, {x}, {model.tensor("a", {2})});
  model.node(Builtin::svdf, {x}, {model.tensor("b\n", {2})});
  model.node(static_cast<Builtin>(999), {x}, {model.tensor("c", {2})});
  model.custom("FlexErf", {x}, {model.tensor("d", {2})});
  model.node(Builtin::add, {x, x}, {model.tensor("e", {2})}, {{{0, std::uint8_t{5}}}});
  model.node(Builtin::neg, {x}, {model.tensor("f", {2}, {{{1, std::uint8_t{17}}}})});
  model.custom("TransformLandmarks", {x, x}, {model.tensor("g", {2})}, {{"scale", {2}}});
  model.node(Builtin::relu, {model.tensor("missing", {2})}, {model.tensor("h", {2})});
  model.outputs = {x};
  EXPECT_ERROR(model.load(), unsupported, "operator \"SVDF\": SVDF to \"a\", SVDF to \"b\\x0a\"",
               "type string: input \"text\"", "operator \"number 999\"", "custom operator \"FlexErf\"",
               "activation number 5 of ADD: ADD to \"e\"", "type int4: NEG to \"f\"",
               "option \"scale\" of TransformLandmarks");
}

TEST(TfliteRefusal, EveryTruncationIsOneOrLosesOnlyPadding) {
  const std::string bytes = scaling(2).bytes();
  for (std::size_t size = 8; size + 8 < bytes.size(); ++size)
    EXPECT_ERROR(load_bytes(bytes.substr(0, size)), bad_file, "truncated") << size;
}

TEST(TfliteRefusal, NamesABrokenGraphsFault) {
  // Tensor 0 is the input, 1 the output, and 2 has no data.
  const auto with = [](const std::function<void(LiteBuilder&)>& nodes) {
    LiteBuilder model;
    model.input("x", {2});
    model.outputs = {model.tensor("y", {2})};
    model.tensor("z", {2});
    nodes(model);
    return model.load();
  };
  using Lite = LiteBuilder&;
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::add, {0, 2}, {1}); }), bad_file, "ADD to \"y\"", "\"z\"", "missing");
  EXPECT_ERROR(with([](Lite m) {
                 m.node(Builtin::add, {0, 2}, {1}), m.node(Builtin::neg, {1}, {2});
               }),
               bad_file, "cycle");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::neg, {0}, {1}), m.node(Builtin::relu, {0}, {1}); }), bad_file, "\"y\"",
               "twice");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::add, {0, -1}, {1}); }), bad_file, "lacks its input b");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::neg, {7}, {1}); }), bad_file, "no tensor 7");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::neg, {0}, {1, 2}); }), bad_file, "2 outputs");
  EXPECT_ERROR(with([](Lite m) {
                 m.node(Builtin::add, {0, m.weight(floats({3}, {1, 2, 3}))}, {1});
               }),
               shape_mismatch, "ADD to \"y\"", "[2] and [3]");
  EXPECT_ERROR(with([](Lite m) {
                 m.node(Builtin::add, {0, m.weight(floats({1}, {1}), {{{0, Int32s{1 << 29}}}})}, {1});
               }),
               bad_file, "there are 4");
  EXPECT_ERROR(with([](Lite m) {
                 m.node(Builtin::add, {0, m.tensor("w", {1}, {{{2, 9}}})}, {1});
               }),
               bad_file, "no buffer 9");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::loop, {0}, {1}); }), limit_exceeded, "calls itself");
  EXPECT_ERROR(with([](Lite m) { m.node(Builtin::loop, {0}, {1}, {{{0, 4}}}); }), bad_file, "no subgraph 4");
}

TEST(TfliteRefusal, HoldsToItsLimits) {
  const std::string bytes = scaling(2).bytes();
  EXPECT_ERROR(tflite::load_network(bytes, {.file_bytes = 99}), limit_exceeded, "bytes");
  EXPECT_ERROR(tflite::load_network(bytes, {.weight_bytes = 3}), limit_exceeded, "bytes of weights");
  EXPECT_ERROR(tflite::load_network(bytes, {.nodes = 0}), limit_exceeded, "nodes");
  EXPECT_ERROR(tflite::load_network(bytes, {.entries = 5}), limit_exceeded, "names");
}

}  // namespace
}  // namespace gltensor::test
