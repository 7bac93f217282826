// A driver that fails at a chosen call, put in through the loader.
#include <map>

#include "embedding/network.h"
#include "gl/platform/api.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

enum class Fault { no_memory, loss, quiet_loss };

struct FailingDriver {
  Fault fault = Fault::no_memory;
  int countdown = 0;  ///< The calls that can fail, up to and including the one that will.
  bool struck = false;
  bool error_pending = false;
  int live_objects = 0;
  GLenum (*get_error)() = nullptr;

  [[nodiscard]] bool is_lost() const { return struck && fault != Fault::no_memory; }
};
FailingDriver driver;

enum Role { kMakes = 1, kDeletes = 2, kAllocates = 4, kDraws = 8 };

/// Stands in for one entry point, which `kMember` tells apart from others of its type.
template <auto kMember, int kRoles, class Result, class... Args>
void* failing(Result (*function)(Args...)) {
  static Result (*real)(Args...) = nullptr;
  real = function;
  return reinterpret_cast<void*>(+[](Args... arguments) -> Result {
    const bool can_fail = (kRoles & (driver.fault == Fault::no_memory ? kMakes | kAllocates | kDraws : kDraws)) != 0;
    const bool strikes = can_fail && driver.countdown > 0 && --driver.countdown == 0;
    driver.struck = driver.struck || strikes;
    // The real context is sound, so deleting goes on, and shows that nothing was forgotten.
    if (strikes || (driver.is_lost() && kRoles != kDeletes)) {
      driver.error_pending = driver.fault != Fault::quiet_loss;
      return Result();
    }
    driver.live_objects += (kRoles == kMakes) - (kRoles == kDeletes);
    return real(arguments...);
  });
}

GLLoader failing_loader(const Host& host) {
  driver.get_error = host.gl.GetError;
  const auto get_error = +[]() -> GLenum {
    if (!std::exchange(driver.error_pending, false)) return driver.get_error();
    return driver.is_lost() ? GL_CONTEXT_LOST_KHR : GL_OUT_OF_MEMORY;
  };
  const auto get_status = +[]() -> GLenum { return driver.is_lost() ? GL_UNKNOWN_CONTEXT_RESET_KHR : GL_NO_ERROR; };
#define ENTRY(name, roles) \
  { "gl" #name, failing<&GladGLES2Context::name, roles>(host.gl.name) }
  const std::map<std::string, void*> replaced{
      ENTRY(GenTextures, kMakes),          ENTRY(GenBuffers, kMakes),
      ENTRY(GenFramebuffers, kMakes),      ENTRY(GenSamplers, kMakes),
      ENTRY(GenVertexArrays, kMakes),      ENTRY(CreateProgram, kMakes),
      ENTRY(CreateShader, kMakes),         ENTRY(FenceSync, kMakes),
      ENTRY(DeleteTextures, kDeletes),     ENTRY(DeleteBuffers, kDeletes),
      ENTRY(DeleteFramebuffers, kDeletes), ENTRY(DeleteSamplers, kDeletes),
      ENTRY(DeleteVertexArrays, kDeletes), ENTRY(DeleteProgram, kDeletes),
      ENTRY(DeleteShader, kDeletes),       ENTRY(DeleteSync, kDeletes),
      ENTRY(TexStorage2D, kAllocates),     ENTRY(TexStorage3D, kAllocates),
      ENTRY(TexSubImage2D, kAllocates),    ENTRY(TexSubImage3D, kAllocates),
      ENTRY(BufferData, kAllocates),       ENTRY(MapBufferRange, kAllocates),
      ENTRY(ShaderSource, kAllocates),     ENTRY(CompileShader, kAllocates),
      ENTRY(LinkProgram, kAllocates),      ENTRY(ReadPixels, kAllocates),
      ENTRY(DrawArrays, kDraws),           {"glGetError", reinterpret_cast<void*>(get_error)}};
#undef ENTRY
  return [=, real = host.egl->loader()](const std::string& name) {
    if (name.starts_with("glGetGraphicsResetStatus")) return reinterpret_cast<void*>(get_status);
    return replaced.count(name) != 0 ? replaced.at(name) : real(name.c_str());
  };
}

std::vector<float> classify(GLContext& owner, Model& model) {
  return model.run(owner, {test_frame(owner)})[0].read_async().get<float>();
}

std::vector<float> right_scores(const Host& host) {
  GLContext adopted = GLContext::adopt_current(host.egl->loader());
  Model model = small_network().load();
  return classify(adopted, model);
}

TEST(Faults, EachAllocationMayFailAndTheNextTryWorks) {
  const Host host;
  const std::vector<float> expected = right_scores(host);
  int failures = 0;
  for (bool struck = true; struck; failures += struck) {
    SCOPED_TRACE(failures);
    driver = {.countdown = failures + 1};
    std::optional<GLContext> adopted;
    std::optional<Model> model = small_network().load();
    const auto attempt = [&] {
      if (!adopted) adopted = GLContext::adopt_current(failing_loader(host), {.debug = false});
      EXPECT_EQ(classify(*adopted, *model), expected);
    };
    const testing::AssertionResult refused = fails_with(attempt, ErrorCode::out_of_memory, {});
    struck = driver.struck;
    ASSERT_TRUE(refused || !struck) << refused.message();
    driver.countdown = 0;
    attempt();
    model.reset();
    release_caches(*adopted);
    EXPECT_LE(adopted->stats().live_objects, 2) << "a sampler and the vertices stay with a context";
    adopted.reset();
    ASSERT_EQ(driver.live_objects, 0);
    ASSERT_EQ(host.gl.GetError(), GL_NO_ERROR);
  }
  EXPECT_GT(failures, 50);
}

TEST(Faults, APlanThatRunsOutOfMemoryLeavesNothingBehind) {
  const Host host;
  const Model model = small_network().load();
  driver = {};
  GLContext adopted = GLContext::adopt_current(failing_loader(host), {.debug = false});
  const GLContext::Scope scope(adopted);
  const Tensor input = Tensor::input(adopted, {1, 4, 6, 6});
  for (int call = 1; call == 1 || driver.struck; ++call) {
    driver.countdown = call;
    driver.struck = false;
    if (fails_with([&] { static_cast<void>(compile({input}, model({input}))); }, ErrorCode::out_of_memory, {})) {
      ASSERT_LE(adopted.stats().live_objects, 2) << call;
    }
  }
}

TEST(Faults, TheContextMayBeLostAtEachDraw) {
  const Host host;
  const std::vector<float> expected = right_scores(host);
  Model model = small_network().load();
  for (const Fault fault : {Fault::loss, Fault::quiet_loss}) {
    // A quiet loss shows only in the reset status.
    if (fault == Fault::quiet_loss && !gl::Api(host.egl->loader(), false, false).optional.GetGraphicsResetStatus)
      continue;
    int losses = 0;
    for (bool struck = true; struck; losses += struck) {
      driver = {.fault = fault};
      {
        GLContext adopted = GLContext::adopt_current(failing_loader(host), {.debug = false});
        EXPECT_EQ(classify(adopted, model), expected) << "a new context works";
        const Tensor earlier = model.run(adopted, {test_frame(adopted)})[0];
        driver.countdown = losses + 1;
        const testing::AssertionResult refused =
            fails_with([&] { classify(adopted, model); }, ErrorCode::context_lost, {});
        struck = driver.struck;
        ASSERT_TRUE(refused || !struck) << refused.message();
        if (struck) {
          EXPECT_ERROR(earlier.read<float>(), context_lost, "new GLContext");
        }
      }
      ASSERT_EQ(driver.live_objects, 0);
    }
    EXPECT_GE(losses, 3);
  }
}

TEST(Faults, AnErrorThatNeverClearsDoesNotHang) {
  const Host host;
  static GLenum stuck = GL_NO_ERROR;
  for (const GLenum error : {GL_INVALID_OPERATION, GL_CONTEXT_LOST_KHR}) {
    stuck = GL_NO_ERROR;
    GLContext adopted = GLContext::adopt_current(host.loader_with(
        "glGetError", +[] { return stuck; }));
    stuck = error;
    EXPECT_TRUE(fails_with([&] { GLPlainTexture(adopted, GLTexture::UI8, 1, 1); },
                           error == GL_INVALID_OPERATION ? ErrorCode::driver_error : ErrorCode::context_lost, {}));
  }
}

}  // namespace
}  // namespace gltensor::test
