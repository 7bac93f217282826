#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/integers.h"
#include "support/gpu.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

GLPlainTexture filled(GLTexture::Type type, float value, int width = 1, int height = 1) {
  GLPlainTexture texture(context(), type, width, height);
  texture.clear({value, value, value, value});
  return texture;
}

TEST(Filter, InputsAndOutputsMayEachMixStorages) {
  GLFilter filter(
      context(), "mix",
      shader("TEXTURE_INPUT(a); TEXTURE_INPUT(b); TEXTURE_INPUT(c); TEXTURE_OUTPUT(0, x); TEXTURE_OUTPUT(1, y); "
             "TEXTURE_OUTPUT(2, z);",
             "x = TEXTURE_STORE(TEXTURE_LOAD(a, at) + TEXTURE_LOAD(b, at)); y = x * $(GAIN); z = TEXTURE_LOAD(c, at);"),
      {{"GAIN", "2.0"}});
  const GLPlainTexture a = filled(GLTexture::FP16_COMPAT, 1.5F);
  const GLPlainTexture b = filled(GLTexture::FP32_COMPAT, 2048);
  const GLPlainTexture c = filled(GLTexture::UI8, 0.2F);
  GLPlainTexture x = filled(GLTexture::FP32, 0);
  GLPlainTexture y = filled(GLTexture::FP16_COMPAT, 0);
  GLPlainTexture z = filled(GLTexture::R8, 0);
  filter.run({{"a", a}, {"b", b}, {"c", c}}, {x, y, z});
  EXPECT_THAT(texels(x), Each(2049.5F));
  EXPECT_THAT(texels(y), Each(4100));
  EXPECT_THAT(texels(z), Each(0.2F));
}

TEST(Filter, TargetsMayDifferFromRunToRun) {
  const int most = context().capabilities().max_outputs;
  std::string declarations = "uniform float base;";
  std::string body;
  for (int i = 0; i < most; ++i) {
    declarations += text("TEXTURE_OUTPUT({0}, out{0});", i);
    body += text("out{0} = TEXTURE_STORE(vec4(base + {0}.0));", i);
  }
  GLFilter filter(context(), "many", shader(declarations, body));
  std::vector<GLPlainTexture> small;
  small.reserve(most);
  for (int i = 0; i < most; ++i) small.push_back(filled(GLTexture::FP16, 0, 2, 2));
  filter.run({}, {small.begin(), small.end()});
  // Fewer and larger, which a stale attachment would clip.
  GLPlainTexture large = filled(GLTexture::FP16, 0, 9, 9);
  filter.set_uniform("base", 10.0F);
  filter.run({}, {large});
  filter.run({}, {small[1], small[0]});
  EXPECT_THAT(texels(large), Each(10));
  for (int i = 0; i < most; ++i) EXPECT_THAT(texels(small[i]), Each(i < 2 ? 11 - i : i));
}

TEST(Filter, CoordinatesAreRightInATargetOfANewSizeThatWasJustCleared) {
  GLFilter filter(context(), "rows", shader("TEXTURE_OUTPUT(0, row);", "row = vec4(at.y);"));
  const GLContext::Scope scope(context());
  GLPlainTexture tall(context(), GLTexture::FP16, 1, 7);
  filter.run({}, {tall});
  GLPlainTexture low(context(), GLTexture::FP16, 1, 2);
  filter.run({}, {low});
  EXPECT_THAT(texels(low), ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
}

TEST(Filter, CompilesOnceForEachCombinationOfStorages) {
  GLFilter copy = copy_filter();
  const GLPlainTexture input = filled(GLTexture::FP16, 1);
  GLPlainTexture halves = filled(GLTexture::FP16, 0);
  GLPlainTexture floats = filled(GLTexture::FP32_COMPAT, 0);
  const ContextStats start = context().stats();
  copy.run({{"image", input}}, {halves});
  copy.prepare({{"image", input}}, {floats});
  const ContextStats prepared = context().stats();
  EXPECT_EQ(prepared.programs_compiled, start.programs_compiled + 1);
  EXPECT_EQ(prepared.draws, start.draws + 1);
  copy.run({{"image", input}}, {floats});
  EXPECT_EQ(context().stats().objects_created, prepared.objects_created);
  EXPECT_THAT(texels(floats), Each(1));
}

TEST(Filter, TakesArraysConditionsAndTheUsersOwnMacros) {
  GLFilter filter(context(), "batch", R"(#version 300 es
    #define BATCH $(BATCH)
    precision mediump float;
    precision mediump int;
    in highp vec2 v_texCoord;
    TEXTURE_INPUT(frames[BATCH]);
    layout(std140) uniform Gain { highp uvec2 halves; } gains[BATCH];
    TEXTURE_OUTPUT(0, total);
    #if BATCH > 2
    TEXTURE_OUTPUT(1, never);
    TEXTURE_INPUT(absent);
    #endif
    #define TERM(source, i) (TEXTURE_LOAD(source[i], at) * unpackHalf4x16(gains[i].halves))
    void main() {
      ivec2 at = ivec2(v_texCoord * vec2(textureSize(frames[0], 0)));
      total = TEXTURE_STORE(TERM(frames, 0) + TERM(frames, 1));
    })",
                  {{"BATCH", "2"}});
  for (int i = 0; i < 2; ++i) {
    filter.attach_uniform_buffer<half>(
        text("Gain[{}]", i), [&](std::span<half> block) { std::fill_n(block.begin(), 4, half(i == 0 ? 1.0F : 0.5F)); });
  }
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT}) {
    const GLPlainTexture first(context(), type, 2, 1, {.data = ramp(8)});
    const GLPlainTexture second = filled(type, 20, 2, 1);
    GLPlainTexture total = filled(type, 0, 2, 1);
    filter.run({{"frames[1]", second}, {"frames[0]", first}}, {total});
    EXPECT_EQ(texels(total), ramp(8, 10));
    const GLPlainTexture bytes = filled(GLTexture::UI8, 0, 2, 1);
    EXPECT_ERROR(filter.run({{"frames[0]", first}, {"frames[1]", bytes}}, {total}), type_mismatch, "frames[1]",
                 "share a storage");
    EXPECT_ERROR(filter.run({{"frames[0]", first}}, {total}), unbound, "frames[1]");
    EXPECT_ERROR(filter.run({{"absent", first}}, {total}), unknown_name, "absent");
  }
}

TEST(Filter, DefaultsToHighPrecisionAndHonoursReturnAndDiscard) {
  GLFilter filter(
      context(), "flow",
      shader("TEXTURE_OUTPUT(0, result); uniform int side;",
             "if (at.x == 0) discard; result = vec4(side * side); if (at.x == 1) return; result = vec4(2049.5);"));
  filter.set_uniform("side", 300);
  GLPlainTexture output = filled(GLTexture::FP32, 7, 3, 1);
  filter.run({}, {output});
  EXPECT_THAT(texels(output), ElementsAre(7, 7, 7, 7, 90000, 90000, 90000, 90000, 2049.5, 2049.5, 2049.5, 2049.5));
}

TEST(Filter, PlainSamplersAndOutputsWorkWhereTheirTypesFit) {
  GLFilter filter(context(), "plain",
                  shader("uniform sampler2D image; out vec4 colour;", "colour = texelFetch(image, at, 0);"));
  const GLPlainTexture bytes = filled(GLTexture::UI8, 0.4F);
  GLPlainTexture output = filled(GLTexture::UI8, 0);
  GLPlainTexture packed = filled(GLTexture::FP16_COMPAT, 0);
  filter.run({{"image", bytes}}, {output});
  EXPECT_THAT(texels(output), Each(0.4F));
  EXPECT_ERROR(filter.run({{"image", packed}}, {output}), type_mismatch, "sampler2D", "TEXTURE_INPUT");
  EXPECT_ERROR(filter.run({{"image", bytes}}, {packed}), type_mismatch, "colour", "TEXTURE_OUTPUT");
}

TEST(Filter, DrawsToPartOfATarget) {
  GLFilter filter(context(), "part",
                  shader("in vec2 v_texCoord; TEXTURE_OUTPUT(0, result);", "result = vec4(v_texCoord, at);"));
  GLPlainTexture output = filled(GLTexture::FP16, -1, 3, 2);
  filter.run({}, {output}, {.region = Rect{1, 1, 2, 1}});
  std::vector<float> expected(16, -1);
  expected.insert(expected.end(), {0.25F, 0.5F, 1, 1, 0.75F, 0.5F, 2, 1});
  EXPECT_EQ(texels(output), expected);
  EXPECT_ERROR(filter.run({}, {output}, {.region = Rect{2, 0, 2, 1}}), invalid_argument, "2x1 at (2, 0)", "3x2");
  EXPECT_ERROR(filter.run({}, {output}, {.region = Rect{0, 0, 0, 1}}), invalid_argument, "empty");
}

TEST(Filter, TakesAVertexShaderWithNamedAttributes) {
  const std::string fragment = shader("in vec2 mirrored; TEXTURE_OUTPUT(0, result);", "result = mirrored.xxxx;");
  const std::string vertex = R"(#version 300 es
    layout(location = 3) in vec4 corner;
    in vec2 uv;
    uniform float width;
    out vec2 mirrored;
    void main() { mirrored = $(ONE) - uv; gl_Position = vec4(corner.x * width, corner.yzw); })";
  GLFilter filter(context(), "mirror", fragment, {{"ONE", "1.0"}}, {vertex, "corner", "uv"});
  filter.set_uniform("width", 0.5F);
  GLPlainTexture output = filled(GLTexture::FP16, -1, 4, 1);
  filter.run({}, {output});
  const std::vector<float> values = texels(output);
  EXPECT_THAT((std::array{values[0], values[4], values[8], values[12]}), ElementsAre(-1, 0.75F, 0.25F, -1));
  EXPECT_ERROR(GLFilter(context(), "mirror", fragment, {{"ONE", "1.0"}}, {vertex}), unknown_name, "a_position");
  EXPECT_ERROR(GLFilter(context(), "mirror", fragment, {{"ONE", "1.0"}}, {vertex, "corner"}), unbound, "\"uv\"");
}

TEST(Filter, InDebugModeAFetchOutOfRangeIsNan) {
  GLFilter filter(
      context(), "shift",
      shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, result);", "result = TEXTURE_LOAD(image, at - ivec2(1, 0));"));
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT, GLTexture::FP32_COMPAT}) {
    const GLPlainTexture input = filled(type, 1, 2, 1);
    GLPlainTexture output = filled(GLTexture::FP32, 0, 2, 1);
    filter.run({{"image", input}}, {output});
    EXPECT_TRUE(std::isnan(texels(output)[3]));
    EXPECT_EQ(texels(output)[4], 1);
  }
}

double wrapped_texel(std::int64_t x, std::int64_t y, TextureWrap wrap) {
  const auto place = [&](std::int64_t i, std::int64_t size) {
    if (wrap == TextureWrap::repeat) return floor_mod(i, size);
    if (wrap == TextureWrap::mirror)
      return floor_div(i, size) % 2 == 0 ? floor_mod(i, size) : size - 1 - floor_mod(i, size);
    return std::clamp<std::int64_t>(i, 0, size - 1);
  };
  if (wrap == TextureWrap::zero && (x != place(x, 3) || y != place(y, 2))) return 0;
  return static_cast<double>(place(y, 2) * 3 + place(x, 3)) * 4 + 1;
}

double sampled_texel(double x, double y, TextureFilter filter, TextureWrap wrap) {
  if (filter == TextureFilter::nearest)
    return wrapped_texel(std::lround(std::floor(x)), std::lround(std::floor(y)), wrap);
  double total = 0;
  for (const double column : {std::floor(x - 0.5), std::floor(x + 0.5)}) {
    for (const double row : {std::floor(y - 0.5), std::floor(y + 0.5)}) {
      total += (1 - std::abs(x - 0.5 - column)) * (1 - std::abs(y - 0.5 - row)) *
               wrapped_texel(std::lround(column), std::lround(row), wrap);
    }
  }
  return total;
}

TEST(Filter, SamplingObeysFilterAndWrapInEveryStorage) {
  GLFilter sample(context(), "sample",
                  shader("TEXTURE_INPUT(images[2]); TEXTURE_OUTPUT(0, result);",
                         "result = TEXTURE_SAMPLE(images[1], (vec2(at) * 0.5 - 6.75) / vec2(3, 2));"));
  GLPlainTexture output(context(), GLTexture::FP32, 32, 32);
  for (const GLTexture::Type type :
       {GLTexture::FP16, GLTexture::FP16_COMPAT, GLTexture::FP32, GLTexture::FP32_COMPAT}) {
    for (const TextureFilter filter : {TextureFilter::nearest, TextureFilter::linear}) {
      for (const TextureWrap wrap : {TextureWrap::clamp, TextureWrap::repeat, TextureWrap::mirror, TextureWrap::zero}) {
        const GLPlainTexture input(context(), type, 3, 2, {.data = ramp(24, 1), .filter = filter, .wrap = wrap});
        sample.run({{"images[1]", input}}, {output});
        const std::vector<float> values = texels(output);
        for (std::size_t y = 0; y < 32; ++y) {
          for (std::size_t x = 0; x < 32; ++x) {
            // Hardware interpolates with weights of eight bits.
            ASSERT_NEAR(
                values[(y * 32 + x) * 4],
                sampled_texel(static_cast<double>(x) / 2 - 6.75, static_cast<double>(y) / 2 - 6.75, filter, wrap),
                21.0 / 256)
                << to_string(type) << " filter " << static_cast<int>(filter) << " wrap " << static_cast<int>(wrap)
                << " at " << x << ", " << y;
          }
        }
      }
    }
  }
}

TEST(Filter, ReadsAndWritesIntegersBesideFloats) {
  GLContext own({.debug = true});  // whose trials with floats, which do not compile, go to no validator
  GLFilter filter(
      own, "mixed",
      shader("TEXTURE_INPUT(weights); TEXTURE_INPUT(labels); TEXTURE_OUTPUT(0, o);",
             "o = TEXTURE_STORE((TEXTURE_LOAD(labels, at) & 1) + ivec4(TEXTURE_LOAD(weights, at) * 2.0));"));
  const GLPlainTexture weights(own, GLTexture::FP32, 1, 1, {.data = std::vector<float>{1, 2, 3, -4}});
  const GLPlainTexture labels(own, GLTexture::I32, 1, 1, {.data = std::vector<std::int32_t>{7, 8, 9, 10}});
  GLPlainTexture result(own, GLTexture::I32, 1, 1);
  filter.run({{"weights", weights}, {"labels", labels}}, {result});
  EXPECT_THAT(Tensor::from_texture(result).read<std::int32_t>(), testing::ElementsAre(3, 4, 7, -8));
}

}  // namespace
}  // namespace gltensor::test
