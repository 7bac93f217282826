// Hosts whose contexts are not plain OpenGL ES.
#include "embedding/network.h"
#include "gl/platform/egl.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

/// A context that is current while this lives, unless the driver has none such.
class OtherContext {
 public:
  OtherContext(EGLenum api, std::vector<EGLint> attributes) {
    attributes.push_back(EGL_NONE);
    egl_.BindAPI(api);
    context_ = egl_.CreateContext(display_, nullptr, EGL_NO_CONTEXT, attributes.data());
    if (context_) egl_.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
  }
  OtherContext(const OtherContext&) = delete;
  OtherContext& operator=(const OtherContext&) = delete;
  ~OtherContext() {
    egl_.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (context_) egl_.DestroyContext(display_, context_);
    egl_.BindAPI(EGL_OPENGL_ES_API);
  }

  explicit operator bool() const { return context_ != EGL_NO_CONTEXT; }
  [[nodiscard]] GLLoader loader() const { return host_.egl->loader(); }

 private:
  Host host_;
  gl::Egl egl_;
  EGLDisplay display_ = host_.egl->display();
  EGLContext context_;
};

/// Values that are past 0 to 1, and differ from row to row.
std::vector<float> results_on(GLContext& owner) {
  const Tensor frame = test_frame(owner, 6, 1);
  std::vector<float> all = small_network().load({Precision::fp16}).run(owner, {frame})[0].read<float>();
  for (const float value : (frame * 100 - 50).read<float>()) all.push_back(value);
  return all;
}

class DesktopHost : public testing::TestWithParam<EGLint> {};

TEST_P(DesktopHost, GetsTheSameAnswersAndKeepsItsState) {
  GLContext own;
  if (own.capabilities().renderer.starts_with("ANGLE")) GTEST_SKIP() << "it has no desktop OpenGL";
  const std::vector<float> expected = results_on(own);
  const OtherContext desktop(EGL_OPENGL_API, {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                              EGL_CONTEXT_OPENGL_PROFILE_MASK, GetParam()});
  ASSERT_TRUE(desktop);
  const GladGLES2Context gl = gl::load_table(desktop.loader());
  const auto call = [&](const char* name, GLenum a, GLenum b) {
    reinterpret_cast<void (*)(GLenum, GLenum)>(desktop.loader()(name))(a, b);
  };
  // The logic operation, the first clip distance, and a compatibility profile's alpha test.
  std::vector<GLenum> changed{0x0BF2, 0x3000};
  if (GetParam() == EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT) changed.push_back(0x0BC0);
  for (const GLenum name : changed) gl.Enable(name);
  reinterpret_cast<void (*)(GLenum)>(desktop.loader()("glLogicOp"))(0x1500);  // clears
  call("glPolygonMode", GL_FRONT_AND_BACK, 0x1B01);                           // lines
  call("glClampColor", 0x891C, GL_TRUE);                                      // on reading
  call("glClipControl", 0x8CA2, 0x935F);                                      // upside down
  gl.PixelStorei(0x0D00, GL_TRUE);                                            // swaps bytes
  gl.PixelStorei(0x0CF0, GL_TRUE);
  changed.insert(changed.end(), {0x0B40, 0x891C, 0x935C, 0x935D, 0x0D00, 0x0CF0, 0x8DB9});
  const auto state = [&] {
    std::vector<std::array<GLint, 2>> values(changed.size());
    for (std::size_t i = 0; i < changed.size(); ++i) gl.GetIntegerv(changed[i], values[i].data());
    return values;
  };
  const auto before = state();
  ASSERT_EQ(gl.GetError(), GL_NO_ERROR);

  const auto near = testing::Pointwise(testing::FloatNear(1e-3), expected);
  GLContext by_loader = GLContext::adopt_current(desktop.loader(), {.debug = true});
  EXPECT_THAT(by_loader.capabilities().version, testing::StartsWith("4."));
  EXPECT_THAT(results_on(by_loader), near);
  GLContext by_egl = GLContext::adopt_current({.debug = true});
  EXPECT_THAT(results_on(by_egl), near);
  GLContext sharing = GLContext::share_current({.debug = true});
  EXPECT_THAT(results_on(sharing), near);
  EXPECT_EQ(state(), before);
  EXPECT_EQ(gl.GetError(), GL_NO_ERROR);
}

INSTANTIATE_TEST_SUITE_P(, DesktopHost,
                         testing::Values(EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                         EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT));

TEST(OtherHost, OneThatReportsNoErrorsCanBeSharedWith) {
  const OtherContext quiet(EGL_OPENGL_ES_API, {EGL_CONTEXT_CLIENT_VERSION, 3, 0x31B3, EGL_TRUE});
  if (!quiet) GTEST_SKIP() << "the driver lacks EGL_KHR_create_context_no_error";
  GLContext sharing = GLContext::share_current();
  EXPECT_THAT((Tensor::from(sharing, {1}, {2.F}) + 1).read<float>(), testing::ElementsAre(3));
}

}  // namespace
}  // namespace gltensor::test
