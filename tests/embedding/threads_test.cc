#include <future>

#include "embedding/network.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

template <class Work>
auto on_another_thread(const Work& work) {
  return std::async(std::launch::async, work).get();
}

TEST(Threads, FourContextsGiveTheResultsOfOne) {
  // They share its weights, and each goes on while others are destroyed.
  const Model model = small_network().load();
  const auto classify = [&](int thread) {
    std::vector<std::vector<float>> scores;
    for (int life = 0; life <= thread; ++life) {
      GLContext own;
      const Tensor input = Tensor::input(own, {1, 4, 6, 6});
      Plan plan = compile({input}, model({input}));
      for (int frame = 0; frame < 20; ++frame)
        scores.push_back(plan.run({test_frame(own, 6, static_cast<float>(thread - frame))})[0].read<float>());
    }
    return scores;
  };
  std::vector<std::future<std::vector<std::vector<float>>>> together(4);
  for (int thread = 0; thread < 4; ++thread) together[thread] = std::async(std::launch::async, classify, thread);
  for (const auto& result : together) result.wait();
  for (int thread = 0; thread < 4; ++thread) EXPECT_EQ(together[thread].get(), classify(thread));
}

TEST(Threads, ObjectsMayBeDestroyedElsewhereWhileTheContextWorks) {
  GLContext own;
  Model model = small_network().load();
  const std::vector<float> expected = model.run(own, {test_frame(own)})[0].read<float>();
  for (int round = 0; round < 20; ++round) {
    const Tensor input = Tensor::input(own, {1, 4, 6, 6});
    Plan plan = compile({input}, {input * 2});
    auto objects = std::make_shared<std::tuple<GLPlainTexture, GLLut, GLFence, TensorRead, PlanRun>>(
        GLPlainTexture(own, GLTexture::UI8, 1, 1), GLLut(own, 4, DataType::uint8), GLFence(own),
        (test_frame(own) + 1).read_async(), plan.start({test_frame(own)}));
    std::get<GLLut>(*objects).map();
    const auto destroyed = std::async(std::launch::async, [doomed = std::move(objects)]() mutable { doomed.reset(); });
    EXPECT_EQ(model.run(own, {test_frame(own)})[0].read<float>(), expected);
  }
}

TEST(Threads, AContextFromALoaderIsHandedOverOpenly) {
  const Host host;
  GLContext adopted = GLContext::adopt_current(host.egl->loader());
  const GLPlainTexture texture(adopted, GLTexture::FP16, 1, 1, {.data = ramp(4)});
  on_another_thread([&] { EXPECT_ERROR(texels(texture), wrong_thread, "move_to_this_thread"); });
  host.egl->restore({});
  EXPECT_ERROR(texels(texture), no_context, "not current");
  on_another_thread([&] {
    const auto displaced = host.egl->make_current();
    adopted.move_to_this_thread();
    EXPECT_EQ(texels(texture), ramp(4));
    host.egl->restore(*displaced);
  });
  static_cast<void>(host.egl->make_current());
  EXPECT_ERROR(texels(texture), wrong_thread, "another thread");
  adopted.move_to_this_thread();
}

TEST(Threads, AnAdoptedContextThatIsCurrentElsewhereIsRefused) {
  const Host host;
  GLContext adopted = GLContext::adopt_current();
  on_another_thread([&] { EXPECT_ERROR(adopted.finish(), wrong_thread, "current on another thread"); });
}

TEST(Threads, AWorkerSharesTexturesAndFencesWithTheHost) {
  EXPECT_ERROR(GLContext::share_current(), no_context, "no EGL context");
  const Host host;
  const GladGLES2Context& gl = host.gl;
  std::array<GLuint, 2> textures{};
  std::array<GLuint, 2> framebuffers{};
  gl.GenFramebuffers(2, framebuffers.data());
  for (int i = 0; i < 2; ++i) {
    textures[i] = host.texture(GL_RGBA8, 64, 64, GL_UNSIGNED_BYTE, nullptr);
    gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[i], 0);
  }
  gl.Finish();
  GLContext worker = GLContext::share_current();
  const GLPlainTexture input = GLPlainTexture::wrap(worker, textures[0], GLTexture::UI8, 64, 64);
  GLPlainTexture output = GLPlainTexture::wrap(worker, textures[1], GLTexture::UI8, 64, 64);
  for (int level = 0; level < 10; ++level) {
    gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffers[0]);
    gl.ClearColor(static_cast<float>(level) / 255, 0, 1, 1);
    gl.Clear(GL_COLOR_BUFFER_BIT);
    GLsync drawn = gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.Flush();
    const GLFence done = on_another_thread([&] {
      worker.wait_for(drawn);
      to_image(1 - from_image(input), output);
      return GLFence(worker);
    });
    gl.DeleteSync(drawn);
    gl.WaitSync(static_cast<GLsync>(done.handle()), 0, GL_TIMEOUT_IGNORED);
    gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffers[1]);
    std::array<std::uint8_t, 4> pixel{};
    gl.ReadPixels(63, 63, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    EXPECT_THAT(pixel, testing::ElementsAre(255 - level, 255, 0, 255));
    done.wait();
    EXPECT_TRUE(done.ready());
  }
  EXPECT_ERROR(worker.wait_for(nullptr), invalid_argument, "no fence");
  EXPECT_EQ(gl.GetError(), GL_NO_ERROR);
}

}  // namespace
}  // namespace gltensor::test
