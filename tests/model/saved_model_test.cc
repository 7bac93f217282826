// Models as saved plans.
#include "tflite/builder.h"

namespace gltensor::test {
namespace {

Message subgraph(const std::string& name, const Names& inputs, const std::vector<Message>& nodes,
                 const Names& outputs) {
  Message graph;
  for (const Message& node : nodes) graph += field(1, node);
  for (const std::string& input : inputs) graph += field(11, field(1, input));
  for (const std::string& output : outputs) graph += field(12, field(1, output));
  return field(5, field(1, name) + field(20, 5) + field(6, graph));
}

/// The same on every machine, as the files below need.
Array pattern(const Index& sizes) {
  int count = 0;
  return Array::make(sizes, DataType::float32, [&](const Index& /*at*/) { return (++count * 7 % 13 - 6) / 16.0; });
}

/// Adds a branch, a loop, state, a result whose length varies, and an input that decides a shape.
ModelBuilder with_all_that_data_decides() {
  ModelBuilder model;
  model.input("x", {1, 1, 18})
      .input("h", {1, 1, 4})
      .input("rounds", {})
      .input("sizes", {2}, DataType::int64)
      .weight("w", pattern({1, 12, 18}))
      .weight("r", pattern({1, 12, 4}))
      .weight("zero", floats({}, {0}))
      .node("GRU", {"x", "w", "r", "", "", "h"}, {"", "next_h"}, attribute("hidden_size", 4))
      .node("ReduceSum", {"x"}, {"sum"}, attribute("keepdims", 0))
      .node("Less", {"sum", "zero"}, {"is_below"})
      .node("If", {"is_below"}, {"chosen"},
            subgraph("then_branch", {}, {node_proto("Neg", {"x"}, {"a"})}, {"a"}) +
                subgraph("else_branch", {}, {node_proto("Mul", {"x", "x"}, {"b"})}, {"b"}))
      .node("Cast", {"rounds"}, {"most"}, attribute("to", 7))
      .node("Loop", {"most", "", "chosen"}, {"total"},
            subgraph("body", {"i", "go", "before"},
                     {node_proto("Add", {"before", "x"}, {"after"}), node_proto("Identity", {"go"}, {"again"})},
                     {"again", "after"}))
      .node("Reshape", {"total", "sizes"}, {"y"})
      .node("Flatten", {"x"}, {"row"})
      .node("Squeeze", {"row"}, {"flat"})
      .node("Greater", {"flat", "zero"}, {"is_above"})
      .node("NonZero", {"is_above"}, {"some"})
      .output("y")
      .output("next_h")
      .output("some", DataType::int64);
  return model;
}

ModelBuilder with_convolutions() {
  const Message padding = attribute("pads", Index{1, 1, 1, 1});
  ModelBuilder model;
  model.input("image", {1, 3, 40, 30})
      .weight("w1", pattern({16, 3, 3, 3}))
      .weight("w2", pattern({3, 16, 3, 3}))
      .node("Conv", {"image", "w1"}, {"a"}, padding)
      .node("Tanh", {"a"}, {"b"})
      .node("Conv", {"b", "w2"}, {"y"}, padding)
      .output("y");
  return model;
}

/// Each run takes another path, and the state of the one before.
void expect_frames_like(Plan& plan, Model& model, double tolerance) {
  Tensor saved_state = full({1, 1, 4}, 0);
  Tensor state = saved_state;
  for (std::int64_t frame = 0; frame < 6; ++frame) {
    const Array x = Array::make({1, 1, 18}, DataType::float32, [&](const Index& at) {
      return at[2] < frame ? 0.25 : frame % 2 == 0 ? 0.5 : -0.75;
    });
    const auto inputs = [&](const Tensor& h) {
      return Tensors{x.constant(), h, full({}, static_cast<float>(frame)), int64s({2, 9}).constant()};
    };
    const Tensors found = plan.run(inputs(saved_state));
    const Tensors expected = model.run(context(), inputs(state));
    EXPECT_EQ(found.at(2).shape(), (Shape{1, frame % 2 == 0 ? 18 : frame}));
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_TRUE(agree(Array::of(found[i]), Array::of(expected[i]), tolerance))
          << "output " << i << " of frame " << frame;
    saved_state = found[1];
    state = expected[1];
  }
}

Tensors inputs_that_decide() {
  return {full({1, 1, 18}, 0), full({1, 1, 4}, 0), full({}, 0), int64s({2, 9}).constant()};
}

TEST(SavedModel, BranchesLoopsAndKeepsStateAsTheModelDoes) {
  const Folder folder;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    Model model = with_all_that_data_decides().load({precision});
    model.save_plan(folder / "p", context(), inputs_that_decide());
    Plan plan = Plan::load(context(), folder / "p");
    expect_frames_like(plan, model, 0);
    EXPECT_EQ(plan.inputs().at(2).name, "rounds");
    EXPECT_EQ(plan.outputs().at(2).name, "some");
    EXPECT_FALSE(plan.outputs()[2].dimensions->at(1).size);
    Tensors others = inputs_that_decide();
    others[3] = int64s({9, 2}).constant();
    EXPECT_ERROR(plan.run(others), invalid_argument, "\"sizes\"", "other values");
  }
}

TEST(SavedModel, RunsInSlicesAndIsProfiled) {
  const Folder folder;
  Model model = with_all_that_data_decides().load();
  model.save_plan(folder / "p", context(), inputs_that_decide());
  Plan plan = Plan::load(context(), folder / "p");
  Tensors inputs = inputs_that_decide();
  inputs[0] = pattern({1, 1, 18}).constant();
  inputs[2] = full({}, 3);
  PlanRun run = plan.start(inputs);
  EXPECT_FALSE(run.advance(1));
  EXPECT_ERROR(plan.run(inputs), invalid_state, "not done");
  while (!run.advance(1)) {
  }
  EXPECT_TRUE(agree(Array::of(run.outputs()[0]), Array::of(model.run(context(), inputs)[0]), 0));
  EXPECT_EQ(plan.profile(inputs).size(), plan.passes().size());
}

TEST(SavedModel, RowsThatASliceLeavesWholeStillJoinTheirTwins) {
  const Folder folder;
  const Model model = ModelBuilder()
                          .input("x", {20})
                          .weight("zero", int64s({0}))
                          .weight("one", int64s({1}))
                          .weight("end", int64s({INT32_MAX}))
                          .node("NonZero", {"x"}, {"at"})
                          .node("Slice", {"at", "zero", "end", "one"}, {"all"})
                          .node("Concat", {"at", "all"}, {"y"}, attribute("axis", 0))
                          .output("y", DataType::int64)
                          .load();
  model.save_plan(folder / "p", context(), {full({20}, 0)});
  const Tensor y = Plan::load(context(), folder / "p").run({relu(Tensor::constant({20}, ramp(20, -17)))})[0];
  EXPECT_THAT(y.read<std::int64_t>(), testing::ElementsAre(18, 19, 18, 19));
}

TEST(SavedModel, NamesALayerWhoseShapeDataDecides) {
  const Folder folder;
  const Model model = ModelBuilder()
                          .input("x", {6})
                          .input("at", {20})
                          .node("Cast", {"at"}, {"near"}, attribute("to", 7))
                          .node("TopK", {"near", "one"}, {"size", "where"})
                          .weight("one", int64s({1}))
                          .node("Tile", {"x", "size"}, {"y"}, named("repeat"))
                          .output("y")
                          .load();
  EXPECT_ERROR(model.save_plan(folder / "p", context(), {full({6}, 0), full({20}, 1)}), unsupported, "repeat");
  folder.write("m", std::string("\x10\0\0\0GLTP", 8));
  EXPECT_ERROR(Model::load(folder / "m"), bad_file, "a saved plan");
}

// Users have such files, so these are never changed. The first two are for the target "minimal".
TEST(SavedModel, FilesOfVersion1Open) {
  const std::string folder = GLTENSOR_TEST_ANSWERS "/../model/";
  Plan decided = Plan::load(context(), folder + "version1-decided.gltplan");
  Model model = with_all_that_data_decides().load();
  expect_frames_like(decided, model, 1e-5);

  const Tensor image = pattern({1, 3, 40, 30}).constant();
  const Array expected = Array::of(with_convolutions().load().run(context(), {image})[0]);
  Plan tiled = Plan::load(context(), folder + "version1-tiled-halves.gltplan");
  EXPECT_THAT(tiled.passes().back().name, testing::HasSubstr(", in tile "));
  EXPECT_TRUE(agree_to_rounding(Array::of(tiled.run({image})[0]), expected, Precision::fp16));
  // This one is for "nvidia-h200".
  const auto with_arena = [&] { return Plan::load(context(), folder + "version1-arena.gltplan").run({image})[0]; };
  if (const Capabilities& device = context().capabilities(); device.texture_barriers) {
    EXPECT_TRUE(agree_to_rounding(Array::of(with_arena()), expected, Precision::fp32));
  } else {
    EXPECT_ERROR(with_arena(), unsupported, device.float_targets ? "texture barriers" : "FP32 textures");
  }
}

}  // namespace
}  // namespace gltensor::test
