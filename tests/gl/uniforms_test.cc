#include <algorithm>
#include <array>

#include "core/format.h"
#include "support/gpu.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

GLFilter computing(const std::string& declarations, const std::string& value) {
  return {context(), "uniforms", shader("TEXTURE_OUTPUT(0, result);" + declarations, "result = vec4(" + value + ");")};
}

std::vector<float> result_of(GLFilter& filter, GLTexture::Type type = GLTexture::FP32) {
  GLPlainTexture output(context(), type, 1, 1);
  filter.run({}, {output});
  return texels(output);
}

TEST(Uniforms, EveryKindReachesEveryProgram) {
  GLFilter filter = computing(
      "uniform float f; uniform ivec2 i; uniform uint u; uniform bvec2 b; uniform mat2x3 m; uniform vec2 list[3];"
      "struct Light { float power; vec2 unused; }; uniform Light lights[2];",
      "f + lights[1].power, float(i.y) + float(u), b.y ? m[1].z : -1.0, list[0].x + list[2].y");
  EXPECT_THAT(result_of(filter), ElementsAre(0, 0, -1, 0));
  filter.set_uniform("f", 1.5F);
  filter.set_uniform("lights[1].power", 10.0F);
  filter.set_uniform("i", {0, -7});
  filter.set_uniform("u", 9U);
  filter.set_uniform("b", {false, true});
  filter.set_uniform("m", ramp(6));
  filter.set_uniform("list", ramp(6, 1));
  filter.set_uniform("list[2]", std::array{0.0F, 100.0F});
  for (const GLTexture::Type type : {GLTexture::FP32, GLTexture::FP16_COMPAT})
    EXPECT_THAT(result_of(filter, type), ElementsAre(11.5, 2, 5, 101));
  filter.set_uniform("f", 0.0F);
  EXPECT_EQ(result_of(filter)[0], 10);
}

TEST(Uniforms, DeclaredNamesAreAcceptedThoughOptimisedAway) {
  GLFilter filter = computing(
      "uniform vec2 spare[4]; struct S { float x; }; uniform S idle; TEXTURE_INPUT(unread); layout(std140) uniform "
      "Idle { vec4 nothing; };",
      "1");
  EXPECT_THAT(result_of(filter), Each(1));
  filter.set_uniform("spare[3]", {1.0F, 2.0F});
  filter.set_uniform("idle.x", 1.0F);
  filter.attach_uniform_buffer<float>("Idle", [](std::span<float> /*block*/) {});
  const GLPlainTexture input(context(), GLTexture::UI8, 1, 1);
  GLPlainTexture output(context(), GLTexture::FP16, 1, 1);
  filter.run({{"unread", input}}, {output});
  EXPECT_THAT(texels(output), Each(1));
  EXPECT_ERROR(filter.set_uniform("spare[3]", {1, 2}), type_mismatch, "vec2", "int");
}

TEST(Uniforms, MisuseNamesTheCause) {
  GLFilter filter = computing("uniform float gain; uniform vec3 tint[2];", "tint[1] * gain, 1");
  EXPECT_ERROR(filter.set_uniform("gian", 1.0F), unknown_name, "filter \"uniforms\"", "\"gian\"", "\"gain\"");
  EXPECT_ERROR(filter.set_uniform("gain", 1), type_mismatch, "is float", "given int");
  EXPECT_ERROR(filter.set_uniform("tint", ramp(3)), shape_mismatch, "6 values", "given 3");
  EXPECT_ERROR(filter.set_uniform("tint[2]", ramp(3)), unknown_name, "2 elements");
  EXPECT_THAT(result_of(filter), ElementsAre(0, 0, 0, 1));
}

TEST(Blocks, TakeFloatsIntegersHalvesAndStructs) {
  struct Mixed {
    std::array<float, 3> direction;
    std::int32_t count;
    float last;
  };
  GLFilter filter = computing(
      "layout(std140) uniform F { vec4 floats[2]; }; layout(std140) uniform I { ivec4 integers; };"
      "layout(std140) uniform H { uvec4 halves; }; layout(std140) uniform M { vec3 direction; int count; float last; } "
      "mixed;",
      "floats[1].w, integers.y, unpackHalf4x16(halves.zw).w, mixed.direction.z + float(mixed.count) + mixed.last");
  filter.attach_uniform_buffer<float>("F", [](std::span<float> block) { block[7] = static_cast<float>(block.size()); });
  filter.attach_uniform_buffer<std::int32_t>("I", [](std::span<std::int32_t> block) { block[1] = -3; });
  filter.attach_uniform_buffer<half>("H", [](std::span<half> block) { block[7] = half(0.25F); });
  EXPECT_ERROR(result_of(filter), unbound, "\"M\"", "attach_uniform_buffer");
  filter.attach_uniform_buffer<Mixed>("M", [](std::span<Mixed> block) { block[0] = {{0, 0, 100}, 20, 3}; });
  EXPECT_THAT(result_of(filter), ElementsAre(8, -3, 0.25, 123));

  const auto ignore = [](auto /*block*/) {};
  EXPECT_ERROR(filter.attach_uniform_buffer<float>("G", ignore), unknown_name, "\"G\"", "\"F\"");
  EXPECT_ERROR(filter.attach_uniform_buffer<float>("I", ignore), type_mismatch, "only integers");
  EXPECT_ERROR(filter.attach_uniform_buffer<half>("F", ignore), type_mismatch, "only floats");
  EXPECT_ERROR(filter.attach_uniform_buffer<Mixed>("I", ignore), shape_mismatch, "16 bytes", "20 bytes");
}

TEST(Blocks, AreSentOnlyWhenChanged) {
  GLFilter filter = computing("layout(std140) uniform B { vec4 value; };", "value");
  const auto bytes_sent = [&](float value) {
    const std::uint64_t before = context().stats().bytes_uploaded;
    filter.attach_uniform_buffer<float>("B",
                                        [&](std::span<float> block) { std::fill(block.begin(), block.end(), value); });
    EXPECT_THAT(result_of(filter), Each(value));
    return context().stats().bytes_uploaded - before;
  };
  EXPECT_EQ(bytes_sent(1), 16);
  EXPECT_EQ(bytes_sent(1), 0);
  EXPECT_EQ(bytes_sent(2), 16);
  const auto give_up = [](std::span<float> block) {
    block[0] = 99;
    throw std::domain_error("the caller's own");
  };
  EXPECT_THROW(filter.attach_uniform_buffer<float>("B", give_up), std::domain_error);
  EXPECT_THAT(result_of(filter), Each(2));
}

TEST(Blocks, TwelveOfTheLargestGuaranteedSizeWork) {
  std::string sum = "vec4(0)";
  for (int i = 0; i < 12; ++i) sum += text(" + blocks[{}].values[1023]", i);
  GLFilter filter = computing("layout(std140) uniform B { vec4 values[1024]; } blocks[12];", sum);
  for (int i = 0; i < 12; ++i) {
    filter.attach_uniform_buffer<float>(text("B[{}]", i),
                                        [&](std::span<float> block) { block.back() = static_cast<float>(1 << i); });
  }
  EXPECT_THAT(result_of(filter), ElementsAre(0, 0, 0, 4095));
}

}  // namespace
}  // namespace gltensor::test
