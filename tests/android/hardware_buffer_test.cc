#include <dlfcn.h>

#include "android/stand_in.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

constexpr std::uint32_t kRgba8 = 1, kRgba16f = 0x16, kYuv420 = 0x23;
constexpr std::uint64_t kSampled = 0x100, kDrawnTo = 0x200, kProtected = 0x4000;

class HardwareBuffers : public testing::Test {
 protected:
  void SetUp() override {
    AHardwareBuffer any{};
    if (!dlopen(GLTENSOR_NATIVE_WINDOW, RTLD_NOW | RTLD_NOLOAD)) {
      EXPECT_ERROR(GLPlainTexture::from_hardware_buffer(adopted, &any), unsupported, "needs Android 8");
    }
    // From now on their bare names find these, as they find Android's.
    ASSERT_TRUE(dlopen(GLTENSOR_NATIVE_WINDOW, RTLD_NOW) && dlopen(GLTENSOR_ANDROID_EGL, RTLD_NOW));
    if (!adopted.capabilities().external_textures) GTEST_SKIP() << "this profile has no EGLImages";
  }

  Host host;
  GLContext adopted = GLContext::adopt_current({.debug = true});
};

TEST_F(HardwareBuffers, CarryACameraFrameInAndTheResultOut) {
  const auto camera_image = host.image_of(host.texture(GL_RGBA8, 2, 1, GL_UNSIGNED_BYTE, "\1\2\3\4\5\6\7\10"));
  const GLuint screen = host.texture(GL_RGBA8, 2, 1, GL_UNSIGNED_BYTE, nullptr);
  const auto screen_image = host.image_of(screen);
  const AHardwareBuffer in{2, 1, 1, kYuv420, kSampled, camera_image.get()};
  const AHardwareBuffer out{2, 1, 1, kRgba8, kSampled | kDrawnTo, screen_image.get()};
  {
    const GLExternalTexture camera = GLExternalTexture::from_hardware_buffer(adopted, &in);
    GLPlainTexture shown = GLPlainTexture::from_hardware_buffer(adopted, &out);
    flip(Tensor::from_texture(camera), 1).write_to(shown);
    EXPECT_EQ(in.images_open + out.images_open, 2);
  }
  EXPECT_EQ(in.images_open + out.images_open, 0);
  EXPECT_THAT(Tensor::from_texture(GLPlainTexture::wrap(adopted, screen, GLTexture::UI8, 2, 1)).read<std::uint8_t>(),
              testing::ElementsAre(5, 6, 7, 8, 1, 2, 3, 4));
}

TEST_F(HardwareBuffers, HaveTheSizeAndTypeThatAndroidGives) {
  const std::vector<float> values = ramp(24, 0.5);
  const auto image = host.image_of(host.texture(GL_RGBA16F, 3, 2, GL_FLOAT, values.data()));
  const AHardwareBuffer buffer{3, 2, 1, kRgba16f, kSampled, image.get()};
  const GLPlainTexture texture = GLPlainTexture::from_hardware_buffer(adopted, &buffer);
  EXPECT_EQ(texture.type(), GLTexture::FP16);
  EXPECT_EQ(Tensor::from_texture(texture).shape(), Shape({2, 3, 4}));
  EXPECT_EQ(texels(texture), values);
}

TEST_F(HardwareBuffers, AreRefusedWithTheCause) {
  const auto open = [&](const AHardwareBuffer& buffer) {
    return GLPlainTexture::from_hardware_buffer(adopted, &buffer);
  };
  EXPECT_ERROR(GLPlainTexture::from_hardware_buffer(adopted, nullptr), invalid_argument, "null pointer");
  EXPECT_ERROR(open({1, 1, 1, kYuv420, kSampled, nullptr}), type_mismatch, "0x23, which only a GLExternalTexture");
  EXPECT_ERROR(open({1, 1, 1, kRgba8, kDrawnTo, nullptr}), invalid_argument, "GPU_SAMPLED_IMAGE");
  EXPECT_ERROR(open({1, 1, 1, kRgba8, kSampled | kProtected, nullptr}), invalid_argument, "protected");
  EXPECT_ERROR(open({1, 1, 2, kRgba8, kSampled, nullptr}), invalid_argument, "2 layers");
  EXPECT_ERROR(open({1, 1, 1, kRgba8, kSampled, nullptr}), invalid_argument, "EGL_BAD_PARAMETER");

  const auto image = host.image_of(host.texture(GL_RGBA8, 1, 1, GL_UNSIGNED_BYTE, nullptr));
  const AHardwareBuffer vast{1 << 20, 1, 1, kRgba8, kSampled, image.get()};
  EXPECT_ERROR(open(vast), limit_exceeded, "1048576x1");
  EXPECT_EQ(vast.images_open, 0);
}

}  // namespace
}  // namespace gltensor::test
