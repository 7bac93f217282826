// A lookup table, a colour grade, and a compute kernel between two tensors.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

namespace {

constexpr const char* kInvert = R"(#version 300 es
LUT_INPUT(table);
TEXTURE_INPUT(image);
TEXTURE_OUTPUT(0, result);

void main() {
  int level = int(round(TEXTURE_LOAD(image, ivec2(gl_FragCoord.xy)).r * 255.0));
  result = TEXTURE_STORE(vec4(LUT_LOOKUP(table, level) / 255.0));
}
)";

constexpr const char* kSquare = R"(#version 310 es
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Values { float values[]; };

void main() {
  values[gl_GlobalInvocationID.x] *= values[gl_GlobalInvocationID.x];
}
)";

void look_up(GLContext& context) {
  GLPlainTexture image(context, GLTexture::R8, 1, 1);
  image.clear({0.2F});
  GLLut table(context, 256, DataType::uint8);
  {
    const GLMapGuard mapped(table);
    for (int i = 0; i < 256; ++i) mapped.values<std::uint8_t>()[i] = 255 - i;
  }
  const Tensor inverted = lookup(Tensor::from_texture(image), table);

  GLPlainTexture result(context, GLTexture::R8, 1, 1);
  GLFilter(context, "invert", kInvert).run({{"table", table.texture()}, {"image", image}}, {result});
  std::cout << "inverted: " << +inverted.read<std::uint8_t>()[0] << ' '
            << +Tensor::from_texture(result).read<std::uint8_t>()[0] << '\n';

  const ColorGrade grade = parse_cube("LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
  const Tensor graded = apply_grade(tile(from_image(image, 1), {1, 3, 1, 1}), grade);
  std::cout << "graded: " << graded.read<float>()[0] << '\n';
}

void compute(GLContext& context) {
  const Tensor x = Tensor::from(context, {2, 4}, {0.F, 1.F, 2.F, 3.F, 4.F, 5.F, 6.F, 7.F});
  GLBufferTensor buffer(context, x.shape(), x.type());
  GLComputeKernel square(context, "square", kSquare);
  x.write_to(buffer);
  square.run({{"Values", buffer}}, {.x = 2});
  const Tensor squares = Tensor::from_buffer(buffer);
  std::cout << "squares: " << sum(squares).read<float>()[0] << '\n';
}

}  // namespace

int main() {
  try {
    GLContext context;
    look_up(context);
    compute(context);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
