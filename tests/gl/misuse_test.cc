#include "support/gpu.h"

namespace gltensor::test {
namespace {

TEST(Misuse, OfARunDrawsNothingAndLeavesAllUsable) {
  GLFilter blur(
      context(), "blur",
      shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, a); TEXTURE_OUTPUT(1, b);", "a = b = TEXTURE_LOAD(image, at);"));
  GLPlainTexture input(context(), GLTexture::FP16, 2, 1, {.data = ramp(8)});
  GLPlainTexture a(context(), GLTexture::FP16, 2, 1);
  GLPlainTexture b(context(), GLTexture::FP16, 2, 1);
  GLPlainTexture c(context(), GLTexture::FP16, 2, 1);
  GLPlainTexture tall(context(), GLTexture::FP16, 2, 3);
  GLContext other;
  GLPlainTexture foreign(other, GLTexture::FP16, 2, 1);
  const Capabilities& limits = context().capabilities();
  const std::uint64_t draws = context().stats().draws;

  EXPECT_ERROR(blur.run({{"image", input}}, {a, tall}), shape_mismatch,
               "filter \"blur\": output 1 is 2x3 but output 0 is 2x1; all outputs of one run must have the same size");
  EXPECT_ERROR(blur.run({{"image", input}}, {a, input}), feedback_loop, "\"image\" is also output 1");
  EXPECT_ERROR(blur.run({{"image", input}}, {a, a}), feedback_loop, "outputs 0 and 1");
  EXPECT_ERROR(blur.run({{"image", input}}, {}), unbound, "at least one output");
  EXPECT_ERROR(blur.run({{"image", input}}, {a, b, c}), invalid_argument, "location 2");
  EXPECT_ERROR(blur.run({{"image", input}}, std::vector<FilterOutput>(limits.max_outputs + 1, a)), limit_exceeded,
               "outputs");
  EXPECT_ERROR(blur.run(std::vector<FilterInput>(limits.max_inputs + 1, {"image", input}), {a}), limit_exceeded,
               "inputs");
  EXPECT_ERROR(blur.run({}, {a}), unbound, "\"image\"");
  EXPECT_ERROR(blur.run({{"imgae", input}}, {a}), unknown_name, "\"imgae\"", "\"image\"");
  EXPECT_ERROR(blur.run({{"image", input}, {"image", b}}, {a}), invalid_argument, "twice");
  EXPECT_ERROR(blur.run({{"image", foreign}}, {a}), wrong_context, "input \"image\"");
  EXPECT_ERROR(blur.run({{"image", input}}, {a, foreign}), wrong_context, "output 1");

  EXPECT_EQ(context().stats().draws, draws);
  EXPECT_THAT(texels(a), testing::Each(0));
  blur.run({{"image", input}}, {a, b});
  EXPECT_EQ(texels(b), ramp(8));
}

// These have a context of their own, so that their shaders are not among those saved as valid.
TEST(BadShader, FailsAtConstructionWithTheUsersLine) {
  GLContext own;
  const std::string source =
      "#version 300 es\n/* two\nlines */\nTEXTURE_INPUT(\n  image);\n$(SEVERAL_LINES)\n#define TWO \\\n "
      "2\nTEXTURE_OUTPUT(0, result);\n"
      "void main() {\n  result = TEXTURE_LOAD(image, ivec2(TWO));\n  result += undeclared;\n}\n";
  const std::size_t objects = own.stats().live_objects;
  try {
    const GLFilter filter(own, "sharpen", source, {{"SEVERAL_LINES", "const int a = 1;\nconst int b = 2;\n\n"}});
    ADD_FAILURE() << "it compiled";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::bad_shader);
    EXPECT_THAT(error.what(), testing::AllOf(testing::HasSubstr("filter \"sharpen\""), testing::HasSubstr("undeclared"),
                                             testing::ContainsRegex("0[:(]12[:()]")));
  }
  EXPECT_EQ(own.stats().live_objects, objects);
}

TEST(BadShader, EveryOtherFaultIsNamedToo) {
  GLContext own;
  const auto make = [&](const std::string& declarations, const std::string& body, const Tags& tags = {}) {
    return GLFilter(own, "bad", shader("TEXTURE_OUTPUT(0, result);" + declarations, body), tags);
  };
  EXPECT_ERROR(make("", "result = vec4($(A));"), unknown_name, "$(A)", "no value");
  EXPECT_ERROR(make("", "", {{"SPARE", "1"}}), unknown_name, "SPARE");
  EXPECT_ERROR(make("in vec4 nowhere;", "result = nowhere;"), bad_shader, "link", "nowhere");
  EXPECT_ERROR(make("TEXTURE_INPUT(a);", "result = TEXTURE_LOAD(a);"), bad_shader, "line 5", "2 arguments");
  EXPECT_ERROR(make("TEXTURE_OUTPUT(0, twin);", ""), bad_shader, "both at location 0");
  EXPECT_ERROR(make("TEXTURE_INPUT(a[unknown]);", ""), bad_shader, "size", "\"a\"");
  EXPECT_ERROR(GLFilter(own, "bad", ""), bad_shader, "filter \"bad\"");
  EXPECT_ERROR(GLFilter(own, "bad", shader("", ""), {}, {"in vec2 a_position;\nvoid main() { oops; }"}), bad_shader,
               "vertex", "oops");
}

TEST(BadShader, TheMinimalProfileRefusesWhatAPoorDeviceWould) {
  GLContext minimal({.profile = Profile::minimal});
  const auto make = [&](const std::string& declarations, const std::string& value) {
    return GLFilter(minimal, "rich", shader("TEXTURE_OUTPUT(0, result);" + declarations, "result = " + value + ";"));
  };
  EXPECT_ERROR(make("TEXTURE_OUTPUT(4, fifth);", "vec4(0)"), limit_exceeded, "4 outputs");
  EXPECT_ERROR(make("TEXTURE_INPUT(a[17]);", "TEXTURE_LOAD(a[16], at)"), limit_exceeded, "17 inputs", "16");
  EXPECT_ERROR(make("uniform vec4 v[225];", "v[at.x]"), limit_exceeded, "225 vectors", "224");
  EXPECT_ERROR(make("layout(std140) uniform B { vec4 v[1025]; };", "v[at.x]"), limit_exceeded, "16400 bytes", "16384");
  EXPECT_ERROR(make("layout(std140) uniform B { vec4 v; } b[13];", "b[0].v"), limit_exceeded, "13 uniform blocks");
  EXPECT_ERROR(GLFilter(minimal, "rich", "#version 310 es\nvoid main() {}"), unsupported, "310");

  GLFilter plain = make("uniform sampler2D image;", "texture(image, vec2(2.0))");
  const GLPlainTexture bordered(minimal, GLTexture::UI8, 1, 1, {.wrap = TextureWrap::zero});
  GLPlainTexture output(minimal, GLTexture::UI8, 1, 1);
  EXPECT_ERROR(plain.run({{"image", bordered}}, {output}), unsupported, "TEXTURE_SAMPLE");
}

}  // namespace
}  // namespace gltensor::test
