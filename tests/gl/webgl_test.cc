// What a browser allows, on any driver.
#include "support/host.h"

namespace gltensor::test {
namespace {

GladGLES2Context real_gl;
bool is_compiling = false;

TEST(WebGl, TheProfileHasNothingThatABrowserLacks) {
  const Host host;
  real_gl = host.gl;
  const auto never_waits = +[](GLsync sync, GLbitfield flags, GLuint64 timeout) {
    EXPECT_EQ(timeout, 0);
    return real_gl.ClientWaitSync(sync, flags, timeout);
  };
  const auto knows_no_swizzle = +[](GLenum target, GLenum name, GLint* value) {
    EXPECT_FALSE(name >= GL_TEXTURE_SWIZZLE_R && name <= GL_TEXTURE_SWIZZLE_A);
    real_gl.GetTexParameteriv(target, name, value);
  };
  for (const GLLoader& loader :
       {host.loader_with("glClientWaitSync", never_waits), host.loader_with("glGetTexParameteriv", knows_no_swizzle)}) {
    GLContext browser = GLContext::adopt_current(loader, {.profile = Profile::webgl, .debug = true});
    EXPECT_EQ(browser.capabilities().es_minor_version, 0);
    EXPECT_FALSE(browser.capabilities().texture_barriers);
    EXPECT_THAT(browser.capabilities().extensions,
                testing::Each(testing::ContainsRegex("float|parallel_shader_compile")));
    const std::array<std::uint8_t, 4> texel{0, 51, 102, 255};
    const GLPlainTexture input = GLPlainTexture::wrap(
        browser, host.texture(GL_RGBA8, 1, 1, GL_UNSIGNED_BYTE, texel.data()), GLTexture::UI8, 1, 1);
    GLPlainTexture output(browser, GLTexture::UI8, 1, 1);
    copy_filter(browser).run({{"image", input}}, {output});
    EXPECT_THAT(Tensor::from_texture(output).read_async().get<std::uint8_t>(), testing::ElementsAreArray(texel));
  }
}

TEST(WebGl, APolledProgramIsNotReadyUntilItsDriverSaysSo) {
  const Host host;
  real_gl = host.gl;
  const auto status = +[](GLuint program, GLenum name, GLint* value) {
    constexpr GLenum kCompletionStatus = 0x91B1;
    if (name != kCompletionStatus) return real_gl.GetProgramiv(program, name, value);
    *value = is_compiling ? GL_FALSE : GL_TRUE;
  };
  GLContext polling = GLContext::adopt_current(host.loader_with("glGetProgramiv", status),
                                               {.profile = Profile::webgl, .polls_programs = true});
  if (!testing::Value(polling.capabilities().extensions, testing::Contains("GL_KHR_parallel_shader_compile")))
    GTEST_SKIP();
  is_compiling = true;
  GLFilter tint(polling, "tint",
                shader("TEXTURE_OUTPUT(0, result); layout(std140) uniform Tint { vec4 tint; };",
                       "result = TEXTURE_STORE(tint);"));
  GLPlainTexture output(polling, GLTexture::FP32, 1, 1);
  const auto fill = [&] { tint.attach_uniform_buffer<float>("Tint", [](std::span<float> values) { values[1] = 7; }); };
  const auto run = [&] { tint.run({}, {output}); };
  const Tensor doubled = Tensor::from(polling, {3}, ramp(3)) * 2;
  EXPECT_ERROR(fill(), not_ready, "tint");
  EXPECT_ERROR(run(), not_ready, "tint");
  EXPECT_ERROR(doubled.wait(), not_ready, "compiled");
  const std::uint64_t begun = polling.stats().programs_compiled;
  EXPECT_ERROR(doubled.wait(), not_ready, "compiled");
  EXPECT_EQ(polling.stats().programs_compiled, begun);

  is_compiling = false;
  fill();
  run();
  EXPECT_THAT(texels(output), testing::ElementsAre(0, 7, 0, 0));
  EXPECT_THAT(doubled.read<float>(), testing::ElementsAre(0, 2, 4));
}

}  // namespace
}  // namespace gltensor::test
