// Working inside an application's own context.
#include "support/host.h"
#include "support/array.h"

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

TEST(Host, NoTextureIsLargerThanAViewportMayBe) {
  const Host host;
  static PFNGLGETINTEGERVPROC real = nullptr;
  real = host.gl.GetIntegerv;
  const auto small = +[](GLenum name, GLint* values) {
    real(name, values);
    if (name == GL_MAX_VIEWPORT_DIMS) values[1] = 3000;
  };
  const GLContext adopted =
      GLContext::adopt_current(host.loader_with("glGetIntegerv", small), {.profile = Profile::native});
  EXPECT_EQ(adopted.capabilities().max_texture_size, 3000);
}

TEST(Host, ItsTexturesMayHaveOtherFormats) {
  const Host host;
  GLContext adopted = GLContext::adopt_current({.profile = Profile::native, .debug = true});
  const auto wrap = [&](GLenum internal, GLenum external, GLenum component, const void* texel, GLTexture::Type type) {
    GLuint name = 0;
    host.gl.GenTextures(1, &name);
    host.gl.BindTexture(GL_TEXTURE_2D, name);
    host.gl.TexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal), 1, 1, 0, external, component, texel);
    return GLPlainTexture::wrap(adopted, name, type, 1, 1);
  };
  // A shader and a plain read must agree.
  const auto seen = [&](const GLTexture& texture) {
    std::vector<float> values = cast(Tensor::from_texture(texture), DataType::float32).read<float>();
    if (adopted.capabilities().es_minor_version >= 1) {
      EXPECT_EQ(Array::of(Tensor::from_texture(texture)).values, std::vector<double>(values.begin(), values.end()));
    }
    return values;
  };
  constexpr GLenum kBgra = 0x80E1;
  const char* bytes = "\x10\x80\xff\x40";
  const float third = 0.375F;
  const std::uint32_t ten_bits = 0xc00003ff;
  using testing::ElementsAre;
  GLPlainTexture rgb = wrap(GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, bytes, GLTexture::UI8);
  EXPECT_THAT(seen(rgb), ElementsAre(16, 128, 255, 255));
  EXPECT_THAT(seen(wrap(kBgra, kBgra, GL_UNSIGNED_BYTE, bytes, GLTexture::UI8)), ElementsAre(255, 128, 16, 64));
  EXPECT_THAT(seen(wrap(GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, bytes, GLTexture::UI8)),
              ElementsAre(1, 55, 255, 64));
  EXPECT_THAT(seen(wrap(GL_LUMINANCE, GL_LUMINANCE, GL_UNSIGNED_BYTE, bytes, GLTexture::R8)), ElementsAre(16));
  EXPECT_THAT(seen(wrap(GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, &ten_bits, GLTexture::FP16)),
              ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(seen(wrap(GL_R16F, GL_RED, GL_FLOAT, &third, GLTexture::FP16)), ElementsAre(third, 0, 0, 1));
  EXPECT_THAT(seen(wrap(GL_R32F, GL_RED, GL_FLOAT, &third, GLTexture::FP32)), ElementsAre(third, 0, 0, 1));
  full({1, 1, 4}, 9, DataType::uint8).write_to(rgb);
  EXPECT_THAT(seen(rgb), ElementsAre(9, 9, 9, 255));
  if (adopted.capabilities().es_minor_version < 1) return;
  EXPECT_ERROR(rgb.loadData(std::vector<std::uint8_t>(4)), unsupported, "GL_RGB8");
  EXPECT_ERROR(wrap(GL_R32F, GL_RED, GL_FLOAT, &third, GLTexture::UI8), type_mismatch, "GL_R32F", "UI8");
}

}  // namespace
}  // namespace gltensor::test
