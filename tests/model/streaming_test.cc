// Models that run frame after frame, with state or with results whose number varies.
#include "tflite/builder.h"

namespace gltensor::test {
namespace {

/// Runs `frame` for the numbers from 0, on a new context.
void expect_steady(const std::function<void(GLContext&, int)>& frame) {
  GLContext fresh({.debug = true});
  frame(fresh, 0);
  const ContextStats first = fresh.stats();
  for (int number = 1; number < 5; ++number) frame(fresh, number);
  EXPECT_EQ(fresh.stats().programs_compiled, first.programs_compiled);
  EXPECT_EQ(fresh.stats().objects_created, first.objects_created);
}

constexpr std::array kBoxesInView{3, 0, 50, 1, 21};

/// Boxes that lie apart, each twice.
Array box_pairs() {
  return Array::make({1, 100, 4}, DataType::float32, [](const Index& at) { return at[1] / 2 * 2 + at[2] / 2; });
}

Array scores_in_frame(int number, const Index& sizes) {
  return Array::make(sizes, DataType::float32, [&](const Index& at) {
    const auto box = static_cast<int>(at[1] + at[2]);
    return box < 2 * kBoxesInView[number] ? 1 - box / 256.0 : 0;
  });
}

TEST(Streaming, ADetectorCompilesAndAllocatesNothingAfterItsFirstFrame) {
  for (const std::int64_t most : {10, INT32_MAX}) {
    Model model = ModelBuilder()
                      .input("scores", {1, 1, 100})
                      .weight("boxes", box_pairs())
                      .weight("most", int64s({most}))
                      .weight("zero", int64s({0}))
                      .weight("forty", int64s({40}))
                      .weight("corners", int64s({2, 2}))
                      .weight("half", floats({1}, {0.5}))
                      .weight("two", {{}, DataType::int64, {2}})
                      .node("NonMaxSuppression", {"boxes", "scores", "most", "half", "half"}, {"picks"})
                      .node("Gather", {"picks", "two"}, {"all"}, attribute("axis", 1))
                      .node("Slice", {"all", "zero", "forty"}, {"which"})
                      .node("Gather", {"boxes", "which"}, {"found"}, attribute("axis", 1))
                      .node("Shape", {"which"}, {"count"})
                      .node("Shape", {"found"}, {"sizes"})
                      .node("Gather", {"sizes", "zero"}, {"batch"})
                      .node("Concat", {"batch", "count", "corners"}, {"wanted"}, attribute("axis", 0))
                      .node("Reshape", {"found", "wanted"}, {"kept"})
                      .output("kept")
                      .load();
    expect_steady([&](GLContext& owner, int number) {
      const Array expected = Array::make({1, std::min<std::int64_t>({kBoxesInView[number], most, 40}), 2, 2},
                                         DataType::float32, [](const Index& at) { return at[1] * 2 + at[2]; });
      EXPECT_TRUE(agree(Array::of(model.run(owner, {scores_in_frame(number, {1, 1, 100}).constant()})[0]), expected, 0))
          << most;
    });
  }
}

TEST(Streaming, NorDoesOneOfTensorFlowLite) {
  for (const float most : {10.0F, 100.0F}) {
    LiteBuilder lite;
    const int scores = lite.input("scores", {1, 100, 1});
    const Array anchors =
        Array::make({100, 4}, DataType::float32, [](const Index& at) { return at[1] < 2 ? at[0] / 2 * 2 : 1; });
    lite.outputs = {lite.tensor("boxes", {}), lite.tensor("classes", {}), lite.tensor("best", {}),
                    lite.tensor("count", {})};
    lite.custom("TFLite_Detection_PostProcess",
                {lite.weight(floats({1, 100, 4}, std::vector<double>(400))), scores, lite.weight(anchors)},
                lite.outputs,
                {{"max_detections", {most}},
                 {"num_classes", {1}},
                 {"nms_score_threshold", {0.5}},
                 {"nms_iou_threshold", {0.5}},
                 {"y_scale", {1}},
                 {"x_scale", {1}},
                 {"h_scale", {1}},
                 {"w_scale", {1}}});
    Model model = lite.load();
    expect_steady([&](GLContext& owner, int number) {
      const Tensor count = model.run(owner, {scores_in_frame(number, {1, 100, 1}).constant()})[3];
      EXPECT_THAT(count.read<float>(), testing::ElementsAre(std::min<float>(kBoxesInView[number], most)));
    });
  }
}

TEST(Streaming, StateStaysOnTheGpuAndGivesWhatOneLongRunDoes) {
  Model model =
      ModelBuilder()
          .input("x", {-1, 1, 3})
          .input("h", {1, 1, 6})
          .input("c", {1, 1, 6})
          .weight("w", noise({1, 24, 3}))
          .weight("r", noise({1, 24, 6}))
          .node("LSTM", {"x", "w", "r", "", "", "h", "c"}, {"y", "next_h", "next_c"}, attribute("hidden_size", 6))
          .output("y")
          .output("next_h")
          .output("next_c")
          .load();
  const Tensor signal = noise({10, 1, 3}).constant();
  const Tensor zeros = full({1, 1, 6}, 0);
  const Array whole = Array::of(model.run(context(), {signal, zeros, zeros})[0]);
  std::vector<Tensor> last;
  expect_steady([&](GLContext& owner, int number) {
    const Slice part{0, 2 * number, 2 * number + 2};
    const std::uint64_t uploaded = owner.stats().bytes_uploaded;
    last = model.run(owner, {slice(signal, part), number == 0 ? zeros : last[1], number == 0 ? zeros : last[2]});
    EXPECT_TRUE(agree(Array::of(last[0]), Array::of(slice(whole.constant(), part)), 1e-5));
    EXPECT_TRUE(number == 0 || owner.stats().bytes_uploaded - uploaded <= 32) << "more than the signal went up";
  });
}

TEST(Streaming, HalvesDoNotRoundWhatALaterSegmentMakesAnIntegerOf) {
  Model model = ModelBuilder()
                    .input("x", {40})
                    .weight("zero", int64s({0}))
                    .weight("shift", floats({}, {3000}))
                    .node("Add", {"x", "shift"}, {"large"})
                    .node("ArgMax", {"x"}, {"last"})
                    .node("Slice", {"large", "zero", "last"}, {"some"})
                    .node("Cast", {"some"}, {"y"}, attribute("to", 6))
                    .output("y", DataType::int32)
                    .load({Precision::fp16});
  const Array expected = Array::make({39}, DataType::int32, [](const Index& at) { return 3000 + at[0]; });
  EXPECT_TRUE(agree(Array::of(model.run(context(), {Tensor::constant({40}, ramp(40))})[0]), expected, 0));
}

TEST(Streaming, EachBranchIsCompiledOnce) {
  const auto branch = [](const std::string& name, const char* type) {
    return field(5, field(1, name) + field(20, 5) +
                        field(6, field(1, node_proto(type, {"x"}, {name})) + field(12, field(1, name))));
  };
  Model model = ModelBuilder()
                    .input("x", {1})
                    .weight("zero", floats({}, {0}))
                    .node("Less", {"x", "zero"}, {"is_below"})
                    .node("If", {"is_below"}, {"y"},
                          named("choice") + branch("then_branch", "Neg") + branch("else_branch", "Sqrt"))
                    .output("y")
                    .load();
  const auto run = [&](GLContext& owner, float x) {
    return model.run(owner, {Tensor::constant({1}, {x})})[0].read<float>().at(0);
  };
  expect_steady([&](GLContext& owner, int number) {
    const auto size = static_cast<float>(number + 1);
    EXPECT_EQ(run(owner, -size), size);
    EXPECT_FLOAT_EQ(run(owner, size * size), size);
  });
  EXPECT_EQ(model.plan(context(), {full({1}, 0)}), nullptr);
  EXPECT_ERROR(model({Tensor::input(context(), {1})}), unbound, "If \"choice\"", "placeholder");
}

}  // namespace
}  // namespace gltensor::test
