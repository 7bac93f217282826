#include "onnx/builder.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// In the middle, its values are 3000 more than they should be, which leaves halves no digits for them.
ModelBuilder model_with_an_offset() {
  const Array identity = Array::make({24, 24}, DataType::float32, [](const Index& at) { return at[0] == at[1]; });
  ModelBuilder builder;
  builder.input("x", {8, 24}).weight("w", identity).weight("k", floats({}, {3000}));
  builder.node("MatMul", {"x", "w"}, {"a"}, named("first"))
      .node("MatMul", {"a", "w"}, {"b"}, named("spread"))
      .node("Add", {"b", "k"}, {"c"}, named("raise"))
      .node("MatMul", {"c", "w"}, {"d"}, named("mix"))
      .node("Sub", {"d", "k"}, {"centred"})
      .node("MatMul", {"centred", "w"}, {"e"}, named("next"))
      .node("MatMul", {"e", "w"}, {"y"}, named("last"));
  return builder.output("y");
}

class Calibrating : public testing::Test {
 protected:
  [[nodiscard]] testing::AssertionResult is_right_with(const ModelOptions& options) const {
    return agree(Array::of(builder.load(options).run(context(), {x.upload()})[0]), x, 2e-3);
  }

  ModelBuilder builder = model_with_an_offset();
  Array x = noise({8, 24});
  Folder folder;
};

TEST_F(Calibrating, FindsTheOneLayerThatMendsAModel) {
  const Calibration found = builder.load().calibrate(context(), {{x.upload()}, {full({8, 24}, 2)}});
  EXPECT_GT(found.fp16_error, 0.1);
  EXPECT_LT(found.error, 1e-3);
  EXPECT_FALSE(found.ran_out_of_time);
  EXPECT_THAT(found.fp32_layers, ElementsAre("Sub to \"centred\""));

  found.save(folder / "m.precision");
  EXPECT_FALSE(is_right_with({Precision::fp16}));
  const ModelOptions mended{.precision_file = folder / "m.precision"};
  EXPECT_TRUE(is_right_with(mended));
  const auto bytes_with = [&](const ModelOptions& options) {
    return builder.load(options).explain({}, {x.constant()}).gpu_bytes;
  };
  EXPECT_NE(bytes_with(mended), bytes_with({}));
  const Model model = builder.load(mended);
  EXPECT_TRUE(agree(run_plan({x}, [&](const Tensors& in) { return model(in)[0]; }, {{Precision::fp16}}), x, 2e-3));
}

TEST_F(Calibrating, AlwaysHasAnAnswer) {
  const Model model = builder.load();
  EXPECT_THAT(model.calibrate(context(), {{x.upload()}}, {.tolerance = 1}).fp32_layers, IsEmpty());
  const Calibration hurried = model.calibrate(context(), {{x.upload()}}, {.budget = std::chrono::seconds(0)});
  EXPECT_TRUE(hurried.ran_out_of_time);
  EXPECT_EQ(hurried.fp32_layers.size(), 7);
  EXPECT_ERROR(model.calibrate(context(), {}), invalid_argument, "no samples");
}

TEST_F(Calibrating, AFileOfVersion1Opens) {
  EXPECT_TRUE(is_right_with({.precision_file = GLTENSOR_TEST_ANSWERS "/../model/version1.precision"}));
  EXPECT_TRUE(is_right_with(
      {.precision_file = folder.write("windows", "\xef\xbb\xbfgltensor precision 1 \r\n\r\n\tMatMul \"mix\"")}));
}

TEST_F(Calibrating, NamesWhatIsWrongWithAFile) {
  const auto load = [&](std::string_view bytes) { return builder.load({.precision_file = folder.write("f", bytes)}); };
  EXPECT_ERROR(load(""), bad_file, "empty");
  EXPECT_ERROR(load("MatMul \"mix\"\n"), bad_file, "first line");
  EXPECT_ERROR(load("gltensor precision 2\n"), bad_file, "version is 2");
  EXPECT_ERROR(load("gltensor precision 1\n\nConv \"stem\"\n"), unknown_name, "line 3", "Conv \"stem\"");
  EXPECT_ERROR(builder.load({.precision_file = folder / "absent"}), bad_file, "absent", "cannot be opened");
}

}  // namespace
}  // namespace gltensor::test
