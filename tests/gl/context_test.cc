#include <cstdlib>
#include <thread>

#include "gl/device/device.h"
#include "gl/public/access.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

/// Sets an environment variable for as long as it lives.
class Variable {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread is running
  Variable(const char* name, const char* value) : name_(name), old_(std::getenv(name) ? std::getenv(name) : "") {
    setenv(name, value, 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { setenv(name_, old_.c_str(), 1); }
  // NOLINTEND(concurrency-mt-unsafe)

 private:
  const char* name_;
  std::string old_;
};

void expect_working(GLContext& owner) {
  const GLPlainTexture input(owner, GLTexture::FP16, 2, 1, {.data = ramp(8)});
  GLPlainTexture output(owner, GLTexture::FP32, 2, 1);
  copy_filter(owner).run({{"image", input}}, {output});
  EXPECT_EQ(texels(output), ramp(8));
}

TEST(Context, TheMinimalProfileHasOnlyWhatIsGuaranteed) {
  GLContext minimal({.profile = Profile::minimal});
  const Capabilities& has = minimal.capabilities();
  EXPECT_EQ(has.max_texture_size, 2048);
  EXPECT_EQ(has.max_outputs, 4);
  EXPECT_EQ(has.max_uniform_block_size, 16384);
  EXPECT_EQ(has.es_minor_version, 0);
  EXPECT_TRUE(has.extensions.empty());
  EXPECT_EQ(GLPlainTexture(minimal, GLTexture::FP16, 1, 1).type(), GLTexture::FP16_COMPAT);
  EXPECT_EQ(GLPlainTexture(minimal, GLTexture::FP32, 1, 1).type(), GLTexture::FP32_COMPAT);
  expect_working(minimal);
}

TEST(Context, OptionsComeFromTheEnvironmentUnlessSet) {
  {
    const Variable profile("GLTENSOR_PROFILE", "minimal");
    EXPECT_EQ(GLContext().capabilities().profile, Profile::minimal);
    EXPECT_EQ(GLContext({.profile = Profile::native}).capabilities().profile, Profile::native);
  }
  {
    const Variable profile("GLTENSOR_PROFILE", "tiny");
    EXPECT_ERROR(GLContext(), invalid_argument, "GLTENSOR_PROFILE", "tiny");
  }
  const Variable device("GLTENSOR_DEVICE", "first");
  EXPECT_ERROR(GLContext(), invalid_argument, "GLTENSOR_DEVICE", "first");
}

TEST(Context, ChoosesAmongDevices) {
  const std::vector<DeviceInfo> devices = GLContext::devices();
  if (context().capabilities().renderer.starts_with("ANGLE")) GTEST_SKIP() << "its EGL lists no devices";
  int working = 0;
  for (const DeviceInfo& device : devices) {
    try {
      GLContext chosen({.device = device.index});
      expect_working(chosen);
      ++working;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(device.name));
    }
  }
  EXPECT_GE(working, 1);
  EXPECT_ERROR(GLContext({.device = 99}), no_context, "no EGL device 99", devices.at(0).name);
  EXPECT_ERROR(GLContext({.device = 0, .platform = Platform::gbm}), invalid_argument, "device platform");
}

TEST(Context, EachPlatformWorksOrSaysWhyNot) {
  for (const auto& [platform, name] : {std::pair{Platform::surfaceless, "surfaceless"}, {Platform::gbm, "GBM"}}) {
    try {
      GLContext made({.platform = platform});
      expect_working(made);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::no_context);
      EXPECT_THAT(error.what(), testing::AllOf(testing::HasSubstr(name), testing::HasSubstr("apt install")));
    }
  }
}

TEST(Context, LogsAtOrAboveItsLevel) {
  std::vector<LogLevel> levels;
  const auto listen = [&](LogLevel level, std::string_view /*message*/) {
    levels.push_back(level);
    throw std::runtime_error("this must be dropped");
  };
  GLContext quiet({.log = listen});
  expect_working(quiet);
  EXPECT_THAT(levels, testing::IsEmpty());
  GLContext informative({.log = listen, .log_level = LogLevel::info});
  expect_working(informative);
  EXPECT_THAT(levels, testing::ElementsAre(LogLevel::info));
}

TEST(Context, DebugModeNamesTheCallThatFailed) {
  GLContext checked({.debug = true});
  const GLContext::Scope scope(checked);
  gl::Access::device(checked)->gl().Viewport(0, 0, -1, -1);
  EXPECT_ERROR(checked.finish(), driver_error, "GL_INVALID_VALUE", "glViewport");
  expect_working(checked);
}

TEST(Context, PutsBackTheContextThatWasCurrent) {
  const gl::Egl egl;
  GLContext first;
  GLContext second;
  EXPECT_EQ(egl.GetCurrentContext(), nullptr);
  {
    const GLContext::Scope outer(first);
    EGLContext current = egl.GetCurrentContext();
    EXPECT_NE(current, nullptr);
    {
      const GLContext::Scope inner(second);
      expect_working(first);
      EXPECT_ERROR(GLPlainTexture(first, GLTexture::UI8, 0, 1), invalid_argument, "0x1");
      EXPECT_NE(egl.GetCurrentContext(), current);
    }
    EXPECT_EQ(egl.GetCurrentContext(), current);
  }
  EXPECT_EQ(egl.GetCurrentContext(), nullptr);
}

TEST(Context, ObjectsAndScopesMayOutliveIt) {
  auto owner = std::make_unique<GLContext>();
  GLPlainTexture texture(*owner, GLTexture::UI8, 1, 1);
  GLFilter filter = copy_filter(*owner);
  GLPBO read = texture.read_async();
  const Tensor tensor = relu(Tensor::from(*owner, {1}, {1.0F}));
  {
    const GLContext::Scope scope(*owner);
    owner.reset();
    EXPECT_ERROR(texture.clear(), invalid_state, "destroyed");
  }
  EXPECT_ERROR(filter.run({}, {texture}), invalid_state, "destroyed");
  EXPECT_ERROR(read.ready(), invalid_state, "destroyed");
  EXPECT_ERROR(tensor.read<float>(), invalid_state, "destroyed");
  expect_working(context());
}

TEST(Context, MovesWithItsObjects) {
  GLContext first;
  const GLPlainTexture texture(first, GLTexture::FP16, 1, 1, {.data = ramp(4)});
  GLContext second;
  second = std::move(first);
  EXPECT_EQ(texels(texture), ramp(4));
  EXPECT_ERROR(first.finish(), invalid_state, "moved from");  // NOLINT(bugprone-use-after-move)
}

TEST(Context, ServesOneThreadAtATime) {
  GLContext owner;
  std::thread([&] { expect_working(owner); }).join();
  expect_working(owner);
  const std::size_t before = owner.stats().live_objects;
  auto texture = std::make_unique<GLPlainTexture>(owner, GLTexture::UI8, 1, 1);
  {
    const GLContext::Scope scope(owner);
    std::thread([&] {
      EXPECT_ERROR(texture->clear(), wrong_thread, "another thread");
      texture.reset();
    }).join();
  }
  EXPECT_EQ(owner.stats().live_objects, before);
}

TEST(Context, FreesWhatItsObjectsHeld) {
  GLContext owner;
  expect_working(owner);
  const ContextStats before = owner.stats();
  for (int i = 0; i < 3; ++i) expect_working(owner);
  EXPECT_EQ(owner.stats().live_objects, before.live_objects);
  EXPECT_EQ(owner.stats().live_bytes, before.live_bytes);
}

}  // namespace
}  // namespace gltensor::test
