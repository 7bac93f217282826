// What a tile-based GPU would load and store, judged from the GL calls of a run.
#include <algorithm>

#include "gl/device/device.h"
#include "gl/public/access.h"
#include "support/host.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

/// Draws to one framebuffer, with nothing between them that sends its tiles to memory.
struct RenderPass {
  GLint framebuffer = 0;
  int targets = 0;
  int invalidated = 0;  ///< Before the first draw.
  int bytes_per_pixel = 0;
  int draws = 0;
  bool discards_draws = false;
};

/// Records the render passes of a context that has a renderer's traits.
class Recorder {
 public:
  Recorder(const Host& host, const char* renderer) : owner(with_traits_of(renderer, adopt(host))) {}

  static std::vector<RenderPass> record(const std::function<void()>& work) {
    passes_.clear();
    end_pass();
    work();
    for (const RenderPass& pass : passes_) EXPECT_FALSE(pass.discards_draws);
    return passes_;
  }

  GLContext owner;

 private:
  static GLContext adopt(const Host& host) {
    gl_ = host.gl;
    const auto draw = +[](GLenum mode, GLint first, GLsizei count) {
      ++pass().draws;
      gl_.DrawArrays(mode, first, count);
    };
    const auto invalidate = +[](GLenum target, GLsizei count, const GLenum* attachments) {
      pass().discards_draws |= pass().draws > 0;
      pass().invalidated = count;
      gl_.InvalidateFramebuffer(target, count, attachments);
    };
    const auto flush = +[] { end_pass(), gl_.Flush(); };
    const GLLoader others = host.loader_with("glFlush", flush);
    const auto loader = [=](const char* name) {
      if (name == std::string_view("glDrawArrays")) return reinterpret_cast<void*>(draw);
      return name == std::string_view("glInvalidateFramebuffer") ? reinterpret_cast<void*>(invalidate) : others(name);
    };
    return GLContext::adopt_current(loader, {.profile = Profile::native, .debug = true});
  }

  static void end_pass() { is_open_ = false; }

  static RenderPass& pass() {
    RenderPass bound;
    gl_.GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &bound.framebuffer);
    if (std::exchange(is_open_, true) && passes_.back().framebuffer == bound.framebuffer) return passes_.back();
    const auto ask = [&](GLenum what) {
      GLint value = 0;
      gl_.GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + bound.targets, what, &value);
      return value;
    };
    for (; bound.targets < 8 && ask(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_NONE; ++bound.targets) {
      for (GLenum size = GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE; size <= GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE; ++size)
        bound.bytes_per_pixel += ask(size) / 8;
    }
    return passes_.emplace_back(bound);
  }

  static inline GladGLES2Context gl_;
  static inline std::vector<RenderPass> passes_;
  static inline bool is_open_ = false;
};

Tensor three_layers(Tensor x) {
  static const std::array weights{noise({24, 8, 3, 3}), noise({40, 24, 3, 3}), noise({12, 40, 3, 3})};
  for (const Array& layer : weights) x = relu(conv2d(x, layer.constant() / 8, {.padding = 1}));
  return x;
}

TEST(TileTraffic, EachPassIsOneRenderPassThatLoadsNothingAndFitsTheTile) {
  const Host host;
  const Array frame = noise({1, 8, 21, 27});
  const Array expected = Array::of(three_layers(frame.constant()));
  int most_draws = 0;
  for (const auto& [renderer, tile_bytes] : {std::pair{"Mali-G52", 16}, {"V3D 4.2", 32}, {"Adreno (TM) 630", 32}}) {
    Recorder recorder(host, renderer);
    for (const Precision precision : {Precision::fp32, Precision::fp16}) {
      const Tensor input = Tensor::input(recorder.owner, frame.shape);
      Plan plan = compile({input}, {three_layers(input)}, {precision});
      static_cast<void>(plan.run({frame.constant()}));
      const Tensor resident = Tensor::from(recorder.owner, frame.shape, frame.constant().read<float>());
      Tensor y;
      const std::vector<RenderPass> passes = Recorder::record([&] { y = plan.run({resident})[0]; });
      EXPECT_TRUE(agree(Array::of(y), expected, 3e-3 * expected.largest())) << renderer;
      ASSERT_EQ(passes.size(), plan.passes().size()) << renderer;
      for (const RenderPass& pass : passes) {
        most_draws = std::max(most_draws, pass.draws);
        EXPECT_EQ(pass.invalidated, pass.targets) << renderer;
        EXPECT_LE(pass.bytes_per_pixel, tile_bytes) << renderer;
      }
    }
  }
  EXPECT_GT(most_draws, 1) << "a pass with a draw for each block of weights is what this is about";
}

TEST(TileTraffic, ALongRunIsFlushedBetweenItsPassesAndASplitPassKeepsWhatItDrew) {
  const Host host;
  Recorder recorder(host, "Mali-G52");
  const Array frame = noise({1, 8, 21, 27});
  const Tensor input = Tensor::input(recorder.owner, frame.shape);
  Plan plan = compile({input}, {three_layers(input)});
  const Array expected = Array::of(plan.run({frame.constant()})[0]);
  std::int64_t longest = 0;
  for (const PassInfo& pass : plan.passes()) longest = std::max(longest, pass.work);

  gl::Device& device = *gl::Access::device(recorder.owner);
  for (const std::int64_t work : {longest, longest / 3}) {
    DriverTraits traits = device.traits();
    traits.work_per_submission = work;
    device.set_traits(traits);
    Tensor y;
    const std::vector<RenderPass> passes = Recorder::record([&] { y = plan.run({frame.constant()})[0]; });
    const auto is_afresh = [](const RenderPass& pass) { return pass.invalidated > 0; };
    EXPECT_EQ(std::count_if(passes.begin(), passes.end(), is_afresh), plan.passes().size());
    EXPECT_EQ(passes.size() > plan.passes().size(), work < longest);
    EXPECT_TRUE(agree(Array::of(y), expected, 0));
  }
}

}  // namespace
}  // namespace gltensor::test
