#include "onnx/builder.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

/// y = relu(x * w), with any number of rows.
ModelBuilder scaling_model() {
  ModelBuilder builder;
  builder.input("x", {-1, 2})
      .weight("w", floats({2}, {2, -3}))
      .node("Mul", {"x", "w"}, {"p"})
      .node("Relu", {"p"}, {"y"});
  return builder.output("y");
}

Tensor rows_of_ones(std::int64_t rows) { return Tensor::from(context(), {rows, 2}, std::vector<float>(rows * 2, 1)); }

TEST(Model, ListsItsInputsWithoutTheWeights) {
  const Model model = scaling_model().input("w", {2}).load();
  ASSERT_EQ(model.inputs().size(), 1);
  EXPECT_EQ(model.inputs()[0].name, "x");
  EXPECT_EQ(to_string(model.inputs()[0]), "float32 [n, 2]");
  EXPECT_EQ(to_string(model.outputs().at(0)), "float32 of any shape");
  EXPECT_ERROR(model.inputs()[0].shape(), shape_mismatch, "\"x\"", "not fixed");
  EXPECT_ERROR(model.outputs()[0].shape(), shape_mismatch, "any shape");
}

TEST(Model, RunsOnHostDataOnGpuDataAndInALargerPlan) {
  const Folder folder;
  Model model = Model::load(folder.write("m.onnx", scaling_model().bytes()));
  const Tensor x = Tensor::from(context(), {1, 2}, {1.F, -1.F});
  EXPECT_THAT(model.run(context(), {x})[0].read<float>(), ElementsAre(2, 3));
  EXPECT_THAT(model.run(context(), {(x * 2).eval()})[0].read<float>(), ElementsAre(4, 6));

  const std::uint64_t draws = context().stats().draws;
  EXPECT_THAT(model.run(context(), {Tensor::constant({1, 2}, {3.F, 1.F})})[0].read<float>(), ElementsAre(6, 0));
  EXPECT_EQ(context().stats().draws, draws + 1) << "a constant given as an input is data, and goes to the GPU";

  const Tensor frame = Tensor::input(context(), {1, 2});
  Plan plan = compile({frame}, {model({frame + 1})[0] * 10});
  EXPECT_EQ(plan.passes().size(), 1);
  EXPECT_THAT(plan.run({x})[0].read<float>(), ElementsAre(40, 0));
  EXPECT_ERROR(model.run(context(), {frame}), unbound, "placeholder");
}

TEST(Model, TakesAndGivesTensorsByName) {
  Model model = ModelBuilder()
                    .input("b", {1})
                    .input("a", {1})
                    .node("Sub", {"a", "b"}, {"y"})
                    .node("Neg", {"a"}, {"n"})
                    .output("y")
                    .output("n")
                    .load();
  const Tensor five = Tensor::constant({1}, {5.F});
  const TensorsByName outputs = model.run_by_name(context(), {{"a", five}, {"b", five - 3}});
  EXPECT_THAT(outputs.at("y").read<float>(), ElementsAre(3));
  EXPECT_THAT(outputs.at("n").read<float>(), ElementsAre(-5));
  EXPECT_EQ(model.input_index("a"), 1);
  EXPECT_EQ(model.output_index("y"), 0);
  EXPECT_ERROR(model.output_index("a"), unknown_name, R"(no output "a"; it has ["y", "n"])");
  EXPECT_ERROR(model.run_by_name(context(), {{"c", five}}), unknown_name, R"(no input "c")");
  EXPECT_ERROR(model.run_by_name(context(), {{"a", five}}), unbound, R"(input "b")", "missing");
}

TEST(Model, ShowsItsPlanAndNamesTheLayersOfEachPass) {
  Model model = scaling_model().load({.max_plans = 1});
  EXPECT_THAT(model.info().operators, ElementsAre(testing::Pair("Mul", 1), testing::Pair("Relu", 1)));
  const std::shared_ptr<Plan> plan = model.plan(context(), {rows_of_ones(3)});
  EXPECT_EQ(model.plan(context(), {rows_of_ones(3)}), plan);
  const std::vector<PassInfo> timed = model.profile(context(), {rows_of_ones(1)});
  ASSERT_EQ(timed.size(), 1);
  EXPECT_GT(timed[0].gpu_seconds, 0);
  EXPECT_THAT(timed[0].layers, ElementsAre(R"(Mul to "p")", R"(Relu to "y")"));
  EXPECT_THAT(plan->run({rows_of_ones(3)})[0].read<float>(), ElementsAre(2, 0, 2, 0, 2, 0))
      << "it outlives its place in the model";

  // The work before a model is none of its layers.
  const Tensor x = Tensor::input(context(), {40, 2});
  const Plan larger = compile({x}, {model({sin(x)})[0]}, {.fuse = false});
  EXPECT_THAT(larger.passes().at(0).layers, ElementsAre());
  EXPECT_THAT(larger.passes().at(1).layers, ElementsAre(R"(Mul to "p")"));
}

TEST(Model, RunsALayerAtATime) {
  LayerRun run =
      scaling_model().load().run_by_layer(context(), {Tensor::constant({1, 2}, {1.F, 1.F})}, Precision::fp32);
  std::vector<std::pair<std::string, std::vector<float>>> seen;
  while (const std::optional<LayerResult> result = run.next())
    seen.emplace_back(result->layer, result->outputs.at(0).read<float>());
  EXPECT_THAT(seen, ElementsAre(testing::Pair(R"(Mul to "p")", ElementsAre(2, -3)),
                                testing::Pair(R"(Relu to "y")", ElementsAre(2, 0))));
}

TEST(Model, KeepsTheLatestPlans) {
  Model model = scaling_model().load({.max_plans = 2});
  const auto plans_again = [&](std::int64_t rows) {
    release_caches(context());
    const std::uint64_t before = context().stats().programs_compiled;
    EXPECT_EQ(model.run(context(), {rows_of_ones(rows)})[0].shape(), (Shape{rows, 2}));
    return context().stats().programs_compiled != before;
  };
  const std::vector<bool> planned{plans_again(3), plans_again(5), plans_again(3),
                                  plans_again(7), plans_again(3), plans_again(5)};
  EXPECT_THAT(planned, ElementsAre(true, true, false, true, false, true));
  EXPECT_EQ(model.run(context(), {rows_of_ones(0)})[0].shape(), (Shape{0, 2}));
  EXPECT_ERROR(scaling_model().load({.max_plans = 0}), invalid_argument, "max_plans");
}

TEST(Model, ServesSeveralContextsAndOutlivesThem) {
  Model model = scaling_model().load();
  for (int i = 0; i < 2; ++i) {
    GLContext own;
    EXPECT_THAT(model.run(own, {Tensor::from(own, {1, 2}, {1.F, 1.F})})[0].read<float>(), ElementsAre(2, 0));
    EXPECT_ERROR(model.run(own, {rows_of_ones(1)}), wrong_context, "different contexts");
  }
  const Model moved = std::move(model);
  EXPECT_ERROR(model.inputs(), invalid_state, "moved from");  // NOLINT(bugprone-use-after-move)
}

TEST(Model, NamesAnInputThatDoesNotFit) {
  Model model = scaling_model().load();
  EXPECT_ERROR(model.run(context(), {}), invalid_argument, "[\"x\"]", "0 were given");
  EXPECT_ERROR(model.run(context(), {full({2, 3}, 0)}), shape_mismatch, "\"x\"", "[n, 2]", "[2, 3]");
  EXPECT_ERROR(model.run(context(), {full({2}, 0)}), shape_mismatch, "\"x\"", "[2]");
  EXPECT_ERROR(model({full({2, 2}, 0, DataType::int32)}), type_mismatch, "\"x\"", "float32", "int32");
}

TEST(Model, PlansForEachValueOfAnInputThatDecidesAShape) {
  Model model = ModelBuilder()
                    .input("x", {6})
                    .input("half", {2}, DataType::int64)
                    .input("like", {1})
                    .node("Shape", {"like"}, {"one"})
                    .node("Mul", {"half", "one"}, {"sizes"})
                    .node("Reshape", {"x", "sizes"}, {"r"})
                    .node("Transpose", {"r"}, {"y"})
                    .output("y")
                    .load();
  EXPECT_FALSE(model.inputs()[0].decides_shapes);
  EXPECT_TRUE(model.inputs()[1].decides_shapes);
  EXPECT_FALSE(model.inputs()[2].decides_shapes);
  const Tensor x = Tensor::from(context(), {6}, ramp(6));
  const Tensor like = full({1}, 0);
  EXPECT_THAT(model.run(context(), {x, int64s({2, 3}).upload(), like})[0].read<float>(), ElementsAre(0, 3, 1, 4, 2, 5));
  const Tensor computed = (int64s({2, 1}).upload() + 1).eval();
  EXPECT_THAT(model.run(context(), {x, computed, like})[0].read<float>(), ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_ERROR(model.run(context(), {x, int64s({4, 2}).constant(), like}), shape_mismatch, "Reshape to \"r\"",
               "[4, 2]");
  EXPECT_ERROR(model({x, Tensor::input(context(), {2}, DataType::int64), like}), unbound, "Reshape", "placeholder");
}

TEST(Model, ComputesAShapeFromDataOnTheGpu) {
  Model model = ModelBuilder()
                    .input("mask", {100}, DataType::int64)
                    .weight("zero", int64s({0}))
                    .node("ReduceSum", {"mask"}, {"count"})
                    .node("Slice", {"mask", "zero", "count"}, {"y"})
                    .output("y", DataType::int64)
                    .load();
  for (const int count : {3, 40}) {
    const Array mask = Array::make({100}, DataType::int64, [&](const Index& at) { return at[0] < count; });
    const std::uint64_t draws = context().stats().draws;
    EXPECT_EQ(model.run(context(), {mask.constant()})[0].read<std::int64_t>(), Index(count, 1));
    EXPECT_GE(context().stats().draws, draws + 2);
  }
}

TEST(Model, RefusesAnIndexOutOfRange) {
  Model model = ModelBuilder()
                    .input("ids", {2}, DataType::int64)
                    .weight("table", floats({3}, {5, 6, 7}))
                    .node("Gather", {"table", "ids"}, {"y"})
                    .output("y")
                    .load();
  EXPECT_THAT(model.run(context(), {int64s({2, -3}).upload()})[0].read<float>(), ElementsAre(7, 5));
  EXPECT_ERROR(model.run(context(), {int64s({0, 3}).upload()}), invalid_argument, "index 3", "size 3");
}

TEST(Model, GivesInputsAndWeightsAsOutputs) {
  Model model = scaling_model().output("x").output("w").output("y").load();
  const Tensors outputs = model.run(context(), {rows_of_ones(1)});
  EXPECT_THAT(outputs.at(1).read<float>(), ElementsAre(1, 1));
  EXPECT_THAT(outputs.at(2).read<float>(), ElementsAre(2, -3));
  EXPECT_THAT(outputs.at(3).read<float>(), ElementsAre(2, 0));
}

TEST(Model, TakesNodesInAnyOrderAndChainsOfAnyLength) {
  constexpr int kLength = 20000;
  ModelBuilder builder;
  builder.input("v0", {1}).weight("one", floats({}, {1})).output("v" + std::to_string(kLength));
  for (int i = kLength; i > 0; --i)
    builder.node("Add", {"v" + std::to_string(i - 1), "one"}, {"v" + std::to_string(i)});
  EXPECT_THAT(builder.load()({full({1}, 0)})[0].read<float>(), ElementsAre(kLength));
}

TEST(Model, DoesNotRoundWhatItIsAboutToQuantize) {
  ModelBuilder builder;
  builder.input("x", {32}).weight("one", floats({}, {1})).node("QuantizeLinear", {"x", "one"}, {"q"});
  builder.node("DequantizeLinear", {"q", "one"}, {"d"}).node("QuantizeLinear", {"d", "one"}, {"y"});
  Model model = builder.output("y", DataType::uint8).load({.precision = Precision::fp16});
  // As a half it would be 200.5, whose even neighbour is 200.
  EXPECT_THAT(model.run(context(), {full({32}, 200.51)})[0].read<std::uint8_t>(), testing::Each(201));
}

TEST(Model, ExpandsFunctions) {
  ModelBuilder builder;
  builder.function("Leak", {"x", "top"}, {"y", "x"},
                   {node_proto("LeakyRelu", {"x"}, {"t"}, reference_attribute("alpha", "slope")),
                    node_proto("Clip", {"t", "", "top"}, {"y"})},
                   {attribute("slope", 0.5F)});
  builder.function("Twice", {"x"}, {"y"},
                   {node_proto("local:Leak", {"x"}, {"t"}, reference_attribute("slope", "first")),
                    node_proto("local:Leak", {"t"}, {"y"})});
  builder.input("x", {2}).weight("three", floats({}, {3}));
  builder.node("local:Twice", {"x"}, {"t"}, attribute("first", 0.25F)).node("local:Twice", {"x"}, {"u"});
  builder.node("local:Leak", {"x", "three"}, {"v", "same"});
  const Tensors outputs = builder.output("t").output("u").output("v").output("same").load().run(
      context(), {Tensor::from(context(), {2}, {-8.F, 8.F})});
  EXPECT_THAT(outputs[0].read<float>(), ElementsAre(-1, 8));
  EXPECT_THAT(outputs[1].read<float>(), ElementsAre(-2, 8));
  EXPECT_THAT(outputs[2].read<float>(), ElementsAre(-4, 3));
  EXPECT_THAT(outputs[3].read<float>(), ElementsAre(-8, 8));
}

TEST(Model, NamesNeverReachAShader) {
  const std::string name = "x); } $(STORE) \n#error \"";
  std::string shaders;
  GLContext own(
      {.log = [&](LogLevel /*level*/, std::string_view line) { shaders += line; }, .log_level = LogLevel::debug});
  Model model =
      ModelBuilder().input(name, {1}).node("Neg", {name}, {name + "y"}, named(name)).output(name + "y").load();
  EXPECT_THAT(model.run(own, {full({1}, 2)})[0].read<float>(), ElementsAre(-2));
  EXPECT_THAT(shaders, testing::AllOf(testing::HasSubstr("void main"), testing::Not(testing::HasSubstr("#error"))));
}

}  // namespace
}  // namespace gltensor::test
