// A context on a worker thread that shares the host's textures, and a plan in slices.
// A context of gltensor's own stands in for the host's here, so that this needs no window.
#include <gltensor/gltensor.h>

#include <future>
#include <iostream>

using namespace gltensor;

int main() {
  try {
    GLContext host;
    const GLContext::Scope current(host);
    GLPlainTexture frame(host, GLTexture::UI8, 64, 64);
    const GLPlainTexture result(host, GLTexture::UI8, 64, 64);
    frame.clear({0.2F, 0.2F, 0.2F, 1});
    const GLFence drawn(host);

    GLContext context = GLContext::share_current();
    const auto work = [&](void* frame_is_drawn) {
      context.wait_for(frame_is_drawn);
      const GLPlainTexture input = GLPlainTexture::wrap(context, frame.name(), GLTexture::UI8, 64, 64);
      GLPlainTexture output = GLPlainTexture::wrap(context, result.name(), GLTexture::UI8, 64, 64);
      to_image(1 - from_image(input), output);
      return GLFence(context);
    };
    const GLFence done = std::async(std::launch::async, work, drawn.handle()).get();
    host.wait_for(done.handle());

    const Tensor pixels = Tensor::input(host, {64, 64, 4}, DataType::uint8);
    Plan plan = compile({pixels}, {mean(from_pixels(pixels))});
    const auto draw_interface = [] {};
    PlanRun run = plan.start({Tensor::from_texture(result)});
    while (!run.advance(plan.work() / 4)) draw_interface();
    TensorRead brightness = run.outputs()[0].read_async();
    while (!brightness.ready()) draw_interface();
    std::cout << "brightness: " << brightness.get<float>()[0] << '\n';
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
