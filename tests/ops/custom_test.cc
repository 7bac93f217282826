#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

TEST(GlslExpression, FusesLikeAnyOperator) {
  const Array a = noise({3, 5});
  const Array b = noise({5});
  const Tensor x = a.upload();
  const Tensor y = b.constant();
  const Tensor total = sum(
      glsl_expression("page < 0.0 ? texel // a comment\n : mix(page, texel, 0.25)", {{"page", x * 2}, {"texel", y}}), 1,
      {.keep_dims = true});
  const std::uint64_t draws = context().stats().draws;
  const Array expected = reference::apply(a, b, [](double p, double t) { return p < 0 ? t : 1.5 * p + 0.25 * t; });
  EXPECT_TRUE(agree(Array::of(total), reference::reduce(expected, {1}, reference::sum), 1e-5));
  EXPECT_EQ(context().stats().draws, draws + 1);
}

TEST(GlslExpression, IsOnlyEverAnExpression) {
  GLContext own;
  const Tensor x = Tensor::from(own, {1}, {1.0F});
  EXPECT_ERROR(glsl_expression("x + y", {{"x", x}}), bad_shader, "x + y");
  EXPECT_ERROR(glsl_expression("x > 0.0", {{"x", x}}), bad_shader, "x > 0.0");
  EXPECT_ERROR(glsl_expression("x); } float more(float x) { return (x", {{"x", x}}), bad_shader, "\")\"");
  EXPECT_ERROR(glsl_expression("x\n#define sum0 0.0\n", {{"x", x}}), bad_shader, "\"#\"");
  EXPECT_ERROR(glsl_expression("x /* open", {{"x", x}}), bad_shader, "comment");
  EXPECT_ERROR(glsl_expression("$(STEPS)", {{"x", x}}), unknown_name, "STEPS");
  EXPECT_ERROR(glsl_expression("x", {{"x) {} float y(float x", x}}), invalid_argument, "not a name");
  EXPECT_ERROR(glsl_expression("x", {{"x", full({1}, 1)}}), invalid_argument, "context");
}

TEST(ApplyFilter, IsAPassOfAPlan) {
  GLFilter filter(context(), "halve",
                  shader("in vec2 v_texCoord; uniform float gain; TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, small); "
                         "TEXTURE_OUTPUT(1, size);",
                         "small = TEXTURE_SAMPLE(image, v_texCoord) * gain; size = vec4(textureSize(image, 0).x);"));
  const Tensor input = Tensor::input(context(), {2, 4, 1});
  // The first of these leaves a larger texture free, which the filter must not be given.
  const Tensor larger = broadcast_to(input, {2, 4, 4});
  const Tensor before = slice(tile(larger, {3, 3, 1}), {.axis = 0, .stop = 2});
  const Tensors outputs =
      apply_filter(filter, {{"image", slice(before, {.axis = 1, .stop = 4}) + 1}},
                   {.size = Size{2, 1}, .channels = 1, .outputs = 2, .filter = TextureFilter::linear});
  for (const bool fuse : {true, false}) {
    Plan plan = compile({input}, {outputs[0] - 1, outputs[1]}, {.fuse = fuse});
    for (const float gain : {1.0F, 2.0F}) {
      filter.set_uniform("gain", gain);
      const Tensors results = plan.run({Tensor::from(context(), {2, 4, 1}, ramp(8))});
      EXPECT_THAT(results[0].read<float>(), ElementsAre(3.5F * gain - 1, 5.5F * gain - 1));
      EXPECT_THAT(results[1].read<float>(), ElementsAre(4, 4));
    }
  }
}

TEST(ApplyFilter, SeesBytesAsFractionsAndLeavesZeroWhereItDiscards) {
  const GLFilter filter(context(), "invert",
                        shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, result);",
                               "if (at.x == 2) discard; result = 1.0 - TEXTURE_LOAD(image, at);"));
  const Tensor bytes = Tensor::constant({1, 3, 1}, std::vector<std::uint8_t>{0, 55, 9});
  EXPECT_THAT(
      apply_filter(filter, {{"image", bytes}}, {.channels = 1, .type = DataType::uint8})[0].read<std::uint8_t>(),
      ElementsAre(255, 200, 0));
  EXPECT_ERROR(apply_filter(filter, {{"picture", bytes}}), unknown_name, "filter \"invert\"", "picture");
  EXPECT_ERROR(apply_filter(filter, {}, {.size = Size{1, 1}}), unbound, "image");
  EXPECT_ERROR(apply_filter(filter, {{"image", full({2, 2, 5}, 0)}}), shape_mismatch, "[2, 2, 5]");
  EXPECT_ERROR(apply_filter(filter, {{"image", bytes}}, {.outputs = 2}), invalid_argument, "outputs is 2");
}

}  // namespace
}  // namespace gltensor::test
