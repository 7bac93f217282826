// Working inside an application's own context.
#include "support/host.h"

#include <array>
#include <map>

#include "core/format.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::array<GLenum, 8> kSwitches{GL_BLEND,        GL_CULL_FACE,          GL_DEPTH_TEST,
                                          GL_DITHER,       GL_RASTERIZER_DISCARD, GL_SCISSOR_TEST,
                                          GL_STENCIL_TEST, GL_SAMPLE_COVERAGE};
constexpr std::array<GLenum, 10> kPixelStore{
    GL_PACK_ALIGNMENT,      GL_PACK_ROW_LENGTH,   GL_PACK_SKIP_PIXELS,   GL_PACK_SKIP_ROWS,     GL_UNPACK_ALIGNMENT,
    GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS};

std::map<std::string, std::array<GLint, 4>> snapshot(const Host& host) {
  std::map<std::string, std::array<GLint, 4>> state;
  const auto record = [&](GLenum name, int index = 0) {
    host.gl.GetIntegerv(name, state[text("{:#x} {}", name, index)].data());
  };
  for (const GLenum name : kSwitches) record(name);
  for (const GLenum name : kPixelStore) record(name);
  for (const GLenum name :
       {GL_VIEWPORT, GL_COLOR_WRITEMASK, GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_ARRAY_BUFFER_BINDING,
        GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING,
        GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING, GL_ACTIVE_TEXTURE}) {
    record(name);
  }
  const GLint active = host.integer(GL_ACTIVE_TEXTURE);
  for (int i = 0; i < 4; ++i) {
    host.gl.ActiveTexture(GL_TEXTURE0 + i);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING}) record(name, i);
    host.gl.GetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, i, state[text("block {}", i)].data());
    GLint64 start = 0;
    host.gl.GetInteger64i_v(GL_UNIFORM_BUFFER_START, i, &start);
    state[text("block {}", i)][1] = static_cast<GLint>(start);
  }
  host.gl.ActiveTexture(active);
  return state;
}

void disturb(const Host& host) {
  const GladGLES2Context& gl = host.gl;
  std::array<GLuint, 2> names{};
  gl.GenSamplers(1, names.data());
  for (int unit = 0; unit < 3; ++unit) {
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    host.texture(GL_RGBA8, 1, 1, GL_UNSIGNED_BYTE, nullptr);
    gl.BindSampler(unit, names[0]);
  }
  gl.GenBuffers(1, names.data());
  for (const GLenum target : {GL_ARRAY_BUFFER, GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER})
    gl.BindBuffer(target, names[0]);
  gl.BufferData(GL_ARRAY_BUFFER, 1024, nullptr, GL_STATIC_DRAW);
  gl.BindBufferRange(GL_UNIFORM_BUFFER, 0, names[0], 256, 16);
  gl.BindBuffer(GL_UNIFORM_BUFFER, 0);
  gl.GenFramebuffers(2, names.data());
  gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, names[0]);
  gl.BindFramebuffer(GL_READ_FRAMEBUFFER, names[1]);
  gl.GenVertexArrays(1, names.data());
  gl.BindVertexArray(names[0]);
  for (const GLenum name : kSwitches) gl.Enable(name);
  for (const GLenum name : kPixelStore) gl.PixelStorei(name, 8);
  gl.BlendFunc(GL_ZERO, GL_ZERO);
  gl.CullFace(GL_FRONT_AND_BACK);
  gl.Scissor(0, 0, 0, 0);
  gl.Viewport(1, 2, 3, 4);
  gl.ColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
}

TEST(Host, AdoptingNeedsACurrentContext) {
  EXPECT_ERROR(GLContext::adopt_current(), no_context, "no EGL context is current");
  EXPECT_ERROR(GLContext::adopt_current([](const char*) { return nullptr; }), no_context, "loader");
}

TEST(Host, ItsStateChangesNoResultAndIsPutBack) {
  const Host host;
  disturb(host);
  const auto before = snapshot(host);
  {
    GLContext adopted = GLContext::adopt_current({.debug = true});
    const GLPlainTexture input(adopted, GLTexture::FP16, 3, 2, {.data = ramp(24), .row_padding = 0});
    GLPlainTexture output(adopted, GLTexture::FP16, 3, 2, {.row_padding = 1});
    GLFilter filter = copy_filter(adopted);
    filter.run({{"image", input}}, {output});
    EXPECT_EQ(texels(output), ramp(24));
    EXPECT_ERROR(filter.run({{"image", output}}, {output}), feedback_loop, "image");
    EXPECT_EQ(snapshot(host), before);

    const Tensor ones = full({8, 1, 1, 1}, 1);
    EXPECT_THAT(sum(conv2d(Tensor::from(adopted, {1, 1, 2, 2}, ramp(4)), ones), 1).read<float>(),
                ElementsAre(0, 8, 16, 24));
  }
  EXPECT_EQ(snapshot(host), before);
  EXPECT_EQ(host.gl.GetError(), GL_NO_ERROR);
}

TEST(Host, ItsPendingErrorIsLoggedAndNotBlamedOnUs) {
  const Host host;
  std::string logged;
  GLContext adopted =
      GLContext::adopt_current({.log = [&](LogLevel /*level*/, std::string_view message) { logged += message; }});
  host.gl.Enable(0);
  EXPECT_THAT(texels(GLPlainTexture(adopted, GLTexture::UI8, 1, 1)), Each(0));
  EXPECT_THAT(logged, testing::HasSubstr("GL_INVALID_ENUM"));
}

TEST(Host, ObjectsThatOutliveAnAdoptedContextAreFreedWithIt) {
  const Host host;
  auto adopted = std::make_unique<GLContext>(GLContext::adopt_current());
  const GLPlainTexture texture(*adopted, GLTexture::UI8, 1, 1);
  EXPECT_TRUE(host.gl.IsTexture(texture.name()));
  adopted.reset();
  EXPECT_FALSE(host.gl.IsTexture(texture.name()));
}

TEST(Host, ItsTextureIsBorrowedAsItIs) {
  const Host host;
  const std::array<std::uint8_t, 8> bytes{0, 51, 102, 153, 255, 255, 0, 0};
  const GLuint name = host.texture(GL_RGBA, 2, 1, GL_UNSIGNED_BYTE, bytes.data());
  GLContext adopted = GLContext::adopt_current({.debug = true});
  {
    GLPlainTexture borrowed =
        GLPlainTexture::wrap(adopted, name, GLTexture::UI8, 2, 1, {.filter = TextureFilter::linear});
    GLPlainTexture copy(adopted, GLTexture::UI8, 2, 1);
    copy_filter(adopted).run({{"image", borrowed}}, {copy});
    EXPECT_THAT(texels(copy), ElementsAre(0, 0.2F, 0.4F, 0.6F, 1, 1, 0, 0));
    copy.clear({1, 1, 1, 1});
    copy_filter(adopted).run({{"image", copy}}, {borrowed});
    EXPECT_THAT(texels(borrowed), Each(1));
    GLPlainTexture again = GLPlainTexture::wrap(adopted, name, GLTexture::UI8, 2, 1);
    EXPECT_ERROR(copy_filter(adopted).run({{"image", borrowed}}, {again}), feedback_loop, "image");
  }
  ASSERT_TRUE(host.gl.IsTexture(name));
  GLint filter = 0;
  host.gl.GetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
  EXPECT_EQ(filter, GL_NEAREST_MIPMAP_LINEAR);

  EXPECT_ERROR(GLPlainTexture::wrap(adopted, name + 100, GLTexture::UI8, 2, 1), invalid_argument, "not a texture");
  if (adopted.capabilities().es_minor_version < 1) return;
  EXPECT_ERROR(GLPlainTexture::wrap(adopted, name, GLTexture::UI8, 4, 1), shape_mismatch, "2x1", "4x1");
  EXPECT_ERROR(GLPlainTexture::wrap(adopted, name, GLTexture::FP16, 2, 1), type_mismatch, "FP16");
}

TEST(Host, ABorrowedTextureThatIsNotRenderableCanStillBeRead) {
  const Host host;
  const GLuint name = host.texture(GL_RGBA16F, 3, 1, GL_FLOAT, ramp(12).data());
  GLContext minimal = GLContext::adopt_current({.profile = Profile::minimal, .debug = true});
  GLPlainTexture borrowed = GLPlainTexture::wrap(minimal, name, GLTexture::FP16, 3, 1, {.row_padding = 2});
  EXPECT_EQ(borrowed.type(), GLTexture::FP16);
  EXPECT_EQ(texels(borrowed), ramp(12));
  borrowed.clear({2, 2, 2, 2});
  EXPECT_THAT(texels(borrowed), Each(2));
  const GLPlainTexture input(minimal, GLTexture::FP16, 3, 1);
  EXPECT_ERROR(copy_filter(minimal).run({{"image", input}}, {borrowed}), unsupported, "borrowed FP16");
}

TEST(Host, TheMinimalProfileReadsOnlyGuaranteedPairs) {
  const Host host;
  static PFNGLREADPIXELSPROC real = nullptr;
  static std::vector<std::pair<GLenum, GLenum>> pairs;
  real = host.gl.ReadPixels;
  pairs.clear();
  const auto spy = [](GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* data) {
    pairs.emplace_back(format, type);
    real(x, y, width, height, format, type, data);
  };
  GLContext minimal = GLContext::adopt_current(host.loader_with("glReadPixels", +spy), {.profile = Profile::minimal});
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP32, GLTexture::R8, GLTexture::RG8})
    texels(GLPlainTexture(minimal, type, 1, 1));
  const std::pair<GLenum, GLenum> words{GL_RGBA_INTEGER, GL_UNSIGNED_INT};
  const std::pair<GLenum, GLenum> bytes{GL_RGBA, GL_UNSIGNED_BYTE};
  EXPECT_THAT(pairs, ElementsAre(words, words, bytes, bytes));
}

TEST(Host, HalvesAreReadAsFloatsWhereTheDriverNamesNoBetterPair) {
  const Host host;
  static PFNGLGETINTEGERVPROC real = nullptr;
  real = host.gl.GetIntegerv;
  const auto unhelpful = [](GLenum name, GLint* value) {
    real(name, value);
    if (name == GL_IMPLEMENTATION_COLOR_READ_TYPE) *value = GL_FLOAT;
  };
  GLContext adopted =
      GLContext::adopt_current(host.loader_with("glGetIntegerv", +unhelpful), {.profile = Profile::native});
  const std::vector<float> values{0x1p-24F, -65504, 0.333251953125F, 0, 1, 2, 3, 4};
  EXPECT_EQ(texels(GLPlainTexture(adopted, GLTexture::FP16, 1, 2, {.data = values})), values);
}

TEST(Host, ALackOfMemoryIsReportedAndLeavesNothingBehind) {
  const Host host;
  static PFNGLGETERRORPROC real = nullptr;
  static int countdown = 0;
  real = host.gl.GetError;
  const auto failing = []() -> GLenum { return countdown > 0 && --countdown == 0 ? GL_OUT_OF_MEMORY : real(); };
  GLContext adopted = GLContext::adopt_current(host.loader_with("glGetError", +failing), {.debug = false});
  const GLPlainTexture first(adopted, GLTexture::UI8, 1, 1);
  const GLContext::Scope scope(adopted);
  const std::size_t objects = adopted.stats().live_objects;
  countdown = 1;
  EXPECT_ERROR(GLPlainTexture(adopted, GLTexture::UI8, 64, 32), out_of_memory, "64x32", "8192 bytes");
  EXPECT_EQ(adopted.stats().live_objects, objects);
  EXPECT_THAT(texels(GLPlainTexture(adopted, GLTexture::UI8, 1, 1)), Each(0));
}

}  // namespace
}  // namespace gltensor::test
