// usage: host_app MODEL.onnx
// What an application adds to run a model on its own textures. The model takes an RGB image, and gives a mask.
#include <gltensor/gltensor.h>
#include <gltensor/onnx/model.h>

#include <functional>
#include <iostream>

using namespace gltensor;

namespace {

void add_masks(const char* file, unsigned camera_id, unsigned mask_id, const std::function<bool()>& next_frame) {
  GLContext context = GLContext::adopt_current();  // your ES 3.0 context; its state is put back after each call
  const GLPlainTexture camera = GLPlainTexture::wrap(context, camera_id, GLTexture::UI8, 1280, 720);
  GLPlainTexture mask = GLPlainTexture::wrap(context, mask_id, GLTexture::UI8, 640, 352);

  const Model model = Model::load(file);
  const Tensor frame = Tensor::input(context, {720, 1280, 4}, DataType::uint8);
  const Tensor image = normalize(resize(from_pixels(frame), {352, 640}), {0.5F}, {2.0F});
  Plan plan = compile({frame}, {to_pixels(model({image})[0])}, {.precision = Precision::fp16});

  while (next_frame()) plan.run({Tensor::from_texture(camera)}, {mask});  // no frame leaves the GPU
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: host_app MODEL.onnx\n";
    return 2;
  }
  try {
    // These stand in for the application's context, its textures and its camera.
    GLContext application;
    const GLContext::Scope current(application);
    GLPlainTexture camera(application, GLTexture::UI8, 1280, 720);
    const GLPlainTexture mask(application, GLTexture::UI8, 640, 352);
    camera.clear({1, 0.2F, 0, 1});
    add_masks(argv[1], camera.name(), mask.name(), [frames = 2]() mutable { return frames-- > 0; });
    mask.map_read([](const ConstTexelView& view) {
      std::cout << "mask: " << int{view.row<std::uint8_t>(view.height / 2)[view.width / 2 * std::ptrdiff_t{4}]} << '\n';
    });
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
