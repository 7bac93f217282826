// Graphs as files. model/saved_model_test.cc has models, and the files of earlier releases.
#include <cstring>

#include "core/files.h"
#include "saved/format.h"
#include "support/folder.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using Contents = compiler::PlanContents;

Tensor with_layer(const Tensor& x, std::int64_t channels) {
  return relu(
      conv2d(x, noise({channels, x.shape()[1], 3, 3}).constant() / 8, noise({channels}).constant(), {.padding = 1}));
}

class SavedPlan : public testing::Test {
 protected:
  /// Saves a graph, and expects the bytes of `compile`'s plan from the file.
  Plan expect_same(const Tensors& inputs, const Tensors& outputs, const Tensors& data,
                   const PlanOptions& options = {}) {
    save_plan(file, inputs, outputs, context(), options);
    Plan loaded = Plan::load(context(), file);
    Plan compiled = compile(inputs, outputs, options);
    const Tensors expected = compiled.run(data);
    const Tensors found = loaded.run(data);
    EXPECT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_TRUE(agree(Array::of(found[i]), Array::of(expected[i]), 0)) << i;
    EXPECT_EQ(loaded.work(), compiled.work());
    EXPECT_EQ(loaded.passes().size(), compiled.passes().size());
    return loaded;
  }

  /// Returns the file's bytes.
  std::string save_network(const Capabilities& device = {}) {
    const Tensor x = Tensor::input(context(), {1, 5, 6, 7});
    save_plan(file, {x}, {with_layer(with_layer(x, 9), 3)}, device);
    return read_file(file, 1 << 20);
  }

  /// Loads a file that is whole, but whose writer was at fault.
  Plan load_changed(const std::function<void(compiler::Blueprint&)>& change) {
    const std::string bytes = save_network();
    Contents contents = saved::read_plan(bytes);
    change(*contents.segments[0].whole);
    saved::write_plan(file, contents);
    GLContext own;  // the shaders of the shared one must all be valid
    return Plan::load(own, file);
  }

  static Plan load_bytes(std::string_view bytes) {
    return Plan::from_memory(context(), as_bytes(std::span(bytes.data(), bytes.size())));
  }

  Folder folder;
  std::string file = folder / "p.gltplan";
};

TEST_F(SavedPlan, GivesTheBytesOfTheCompiledPlan) {
  const Tensor x = Tensor::input(context(), {1, 13, 9, 11});
  const Tensor features = with_layer(with_layer(x, 17), 6);
  const Tensor scores = softmax(matmul(reshape(features, {6, 99}), noise({99, 5}).constant() / 16), 1);
  for (const PlanOptions& options :
       {PlanOptions{}, {.precision = Precision::fp16}, {.precision = Precision::fp16, .arithmetic = Precision::fp16}}) {
    Plan plan = expect_same({x}, {scores, features, argmax(scores, 1), x, full({2}, 3)},
                            {noise({1, 13, 9, 11}).upload()}, options);
    EXPECT_EQ(plan.inputs().at(0).shape(), x.shape());
    EXPECT_EQ(plan.outputs().at(0).shape(), scores.shape());
    EXPECT_ERROR(plan.run({full({1, 13, 9}, 0)}), shape_mismatch, "[1, 13, 9, 11]");
  }
}

TEST_F(SavedPlan, TakesAndGivesEveryTypeFromAnyLayout) {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int32, DataType::int64, DataType::int16,
                              DataType::int8, DataType::uint8, DataType::boolean}) {
    const Tensor x = Tensor::input(context(), {2, 6, 3, 5}, type);
    const Array values = noise({2, 6, 3, 5}, type);
    const Tensor turned = transpose(noise({5, 3, 6, 2}, type).upload(), {3, 2, 1, 0});
    for (const Tensor& data : {values.constant(), values.upload(), turned, turned.eval()}) {
      expect_same({x}, {cast(with_layer(cast(x, DataType::float32), 4), type), concat({x, x}, 1)}, {data});
    }
  }
}

TEST_F(SavedPlan, ChecksIndicesAsTheCompiledPlanDoes) {
  const Tensor indices = Tensor::input(context(), {2}, DataType::int32);
  Plan plan = expect_same({indices}, {gather(noise({5, 3}).constant(), indices, 0)}, {Tensor::constant({2}, {4, -5})});
  EXPECT_ERROR(plan.run({Tensor::constant({2}, {0, 5})}), invalid_argument, "5");
}

TEST_F(SavedPlan, KeepsItsTilesAndOutlivesItsBytes) {
  const Tensor x = Tensor::input(context(), {1, 3, 90, 70});
  const Tensor y = with_layer(with_layer(with_layer(x, 24), 24), 3) + noise({1, 3, 90, 70}).constant();
  const std::size_t budget = compile({x}, {y}).gpu_bytes() / 2;
  const Tensor data = noise({1, 3, 90, 70}).constant();
  Plan plan = expect_same({x}, {y}, {data}, {.max_bytes = budget});
  EXPECT_LE(plan.gpu_bytes(), budget);
  EXPECT_THAT(plan.passes().back().name, testing::HasSubstr(", in tile "));

  std::string bytes = read_file(file, 1 << 24);
  Plan from_memory = load_bytes(bytes);
  bytes.assign(bytes.size(), 'x');
  EXPECT_TRUE(agree(Array::of(from_memory.run({data})[0]), Array::of(plan.run({data})[0]), 0));
}

TEST_F(SavedPlan, ForTheLeastDeviceRunsHereFromAnyAddress) {
  const Tensor x = Tensor::input(context(), {1, 5, 6, 7});
  const Tensor y = with_layer(x, 9);
  const Tensor data = noise({1, 5, 6, 7}).constant();
  save_plan(file, {x}, {y}, Capabilities());
  const std::string shifted = ' ' + read_file(file, 1 << 20);
  EXPECT_TRUE(agree_to_rounding(Array::of(load_bytes(std::string_view(shifted).substr(1)).run({data})[0]),
                                Array::of(compile({x}, {y}).run({data})[0]), Precision::fp32));
}

TEST_F(SavedPlan, LoadsWithNoPlanningAndRunsWithNoCompiling) {
  save_network();
  GLContext fresh({.debug = true});
  Plan plan = Plan::load(fresh, file);
  const ContextStats loaded = fresh.stats();
  EXPECT_EQ(Array::of(plan.run({noise({1, 5, 6, 7}).constant()})[0]).shape, (Shape{1, 3, 6, 7}));
  EXPECT_EQ(fresh.stats().seconds_planning, 0);
  const ContextStats first = fresh.stats();
  static_cast<void>(Array::of(plan.run({noise({1, 5, 6, 7}).constant()})[0]));
  EXPECT_GT(loaded.programs_compiled, 0U);
  EXPECT_EQ(fresh.stats().programs_compiled, first.programs_compiled);
  EXPECT_EQ(fresh.stats().objects_created, first.objects_created);
}

TEST_F(SavedPlan, CannotHoldWhatLivesInAContext) {
  const Tensor x = Tensor::input(context(), {3});
  EXPECT_ERROR(save_plan(file, {x}, {x + (-noise({3}).upload()).eval()}, context()), unsupported, "on the GPU");
  EXPECT_ERROR(save_plan(folder / "absent/p", {x}, {-x}, context()), bad_file, "absent/p", "cannot be written");
  Capabilities impossible;
  impossible.max_texture_size = 4;
  EXPECT_ERROR(save_plan(file, {x}, {-x}, impossible), invalid_argument, "max_texture_size");
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(SavedPlan, AnyDamageIsRefused) {
  const std::string whole = save_network();
  for (std::size_t i = 8; i < whole.size(); i += 7) {
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ 1 << i % 8);
    EXPECT_ERROR(load_bytes(changed), bad_file, "truncated or damaged");
    EXPECT_ERROR(load_bytes(whole.substr(0, i)), bad_file, "truncated or damaged");
  }
  EXPECT_ERROR(load_bytes(whole + '\n'), bad_file, "truncated or damaged");
  EXPECT_ERROR(load_bytes(""), bad_file, "empty");
  EXPECT_ERROR(load_bytes("version https://git-lfs.github.com/spec/v1"), bad_file, "Git LFS");
  EXPECT_ERROR(load_bytes("\x08\x09\x12\x07pytorch"), bad_file, "not a saved plan", "gltensor compile");
  EXPECT_ERROR(Plan::load(context(), folder / "absent"), bad_file, "absent", "cannot be opened");
}

TEST_F(SavedPlan, ALaterFormatIsNamed) {
  std::string bytes = save_network();
  const auto word = [&]<class T>(std::size_t at, T value) {
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  };
  const std::size_t root = word(0, 0U);
  bytes[root + word(root - word(root, 0) + 4, std::uint16_t{})] = saved::kVersion + 1;
  const std::uint64_t sum = saved::checksum_of(std::string_view(bytes).substr(0, bytes.size() - sizeof sum));
  std::memcpy(&bytes[bytes.size() - sizeof sum], &sum, sizeof sum);
  EXPECT_ERROR(load_bytes(bytes), unsupported, "format 2", "reads format 1");
}

TEST_F(SavedPlan, PartsThatDoNotAgreeAreRefused) {
  using compiler::Blueprint;
  EXPECT_NO_THROW(load_changed([](Blueprint& /*plan*/) {}));
  EXPECT_ERROR(load_changed([](Blueprint& plan) { plan.passes[0].sources[0] = 99; }), bad_file, "does not have");
  EXPECT_ERROR(load_changed([](Blueprint& plan) { plan.passes[0].launches[0].region.width = 9999; }), bad_file, "draw");
  EXPECT_ERROR(load_changed([](Blueprint& plan) { plan.tensors[plan.outputs[0]].layout.across = 0; }), bad_file,
               "layout");
  EXPECT_ERROR(load_changed([](Blueprint& plan) { plan.outputs.clear(); }), bad_file, "damaged");
  EXPECT_ERROR(load_changed([](Blueprint& plan) { plan.shaders[0].code += "!"; }), bad_shader, "does not compile");
}

TEST_F(SavedPlan, OneThatNeedsMoreThanTheDeviceHasIsRefused) {
  GLContext least({.profile = Profile::minimal});
  Capabilities large;
  large.renderer = "Large";
  large.max_texture_size = 16384;
  const Tensor x = Tensor::input(context(), {1, 4, 3, 5000});
  save_plan(file, {x}, {with_layer(x, 4)}, large);
  EXPECT_ERROR(Plan::load(least, file), limit_exceeded, "limit is 2048", "\"Large\"", "\"minimal\"");
  large.float_targets = true;
  save_network(large);
  EXPECT_ERROR(Plan::load(least, file), unsupported, "FP32 textures");
}

}  // namespace
}  // namespace gltensor::test
