// Working inside an application's own context.
#include "support/host.h"

#include <array>

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Host, AdoptingNeedsACurrentContext) {
  EXPECT_ERROR(GLContext::adopt_current(), no_context, "no EGL context is current");
  EXPECT_ERROR(GLContext::adopt_current([](const char*) { return nullptr; }), no_context, "loader");
}

TEST(Host, ItsPendingErrorIsLoggedAndNotBlamedOnUs) {
  const Host host;
  std::string logged;
  GLContext adopted =
      GLContext::adopt_current({.log = [&](LogLevel /*level*/, std::string_view message) { logged += message; }});
  host.gl.Enable(0);
  EXPECT_THAT(texels(GLPlainTexture(adopted, GLTexture::UI8, 1, 1)), Each(0));
  EXPECT_THAT(logged, testing::HasSubstr("GL_INVALID_ENUM"));
  host.gl.LineWidth(-1);
  EXPECT_THAT(adopted.take_host_errors(), ElementsAre(GL_INVALID_ENUM, GL_INVALID_VALUE));
  EXPECT_THAT(adopted.take_host_errors(), ElementsAre());
  host.gl.Enable(0);
  EXPECT_THAT(GLContext::adopt_current({.debug = true}).take_host_errors(), ElementsAre(GL_INVALID_ENUM));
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
