// From a camera's NV12 frame to a texture in one pass, with a crop box that moves.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

int main() try {
  // A grey frame whose rows are padded to 704 bytes.
  const std::vector<std::uint8_t> luma(std::size_t{704} * 480, 126);
  const std::vector<std::uint8_t> chroma(std::size_t{704} * 240, 128);
  GLContext context;

  const Tensor y = Tensor::input(context, {480, 640, 1}, DataType::uint8);
  const Tensor uv = Tensor::input(context, {240, 320, 2}, DataType::uint8);
  const Tensor box = Tensor::input(context, {4});
  const Tensor face = crop_and_resize(from_nv12(y, uv, {.matrix = YuvMatrix::bt709}), box, {128, 128});
  Plan plan = compile({y, uv, box}, {to_pixels(flip(rotate90(face), 3))});

  GLPlainTexture preview(context, GLTexture::UI8, 128, 128);
  for (const float left : {100.0F, 110.0F, 120.0F}) {
    const GLContext::Scope scope(context);
    plan.run({pixels_from(context, luma, {.width = 640, .height = 480, .stride = 704}),
              pixels_from(context, chroma, {.width = 320, .height = 240, .channels = 2, .stride = 704}),
              Tensor::from(context, {4}, {left, 50.0F, left + 300, 350.0F})},
             {preview});
  }

  std::cout << "passes: " << plan.passes().size()
            << ", grey: " << int{Tensor::from_texture(preview).read<std::uint8_t>()[0]} << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
