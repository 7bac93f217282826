// Your own GLSL in a graph: an expression, which fuses, and a whole filter, which is a pass.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

int main() try {
  GLContext context;
  const Tensor x = Tensor::from(context, {1, 3, 1}, {0.0F, 0.25F, 1.0F});

  const Tensor eased = glsl_expression("smoothstep(0.0, top, x)", {{"x", x * 2}, {"top", max(x)}});

  const GLFilter difference(context, "difference", R"(#version 300 es
    TEXTURE_INPUT(image);
    TEXTURE_OUTPUT(0, slope);
    void main() {
      ivec2 at = ivec2(gl_FragCoord.xy);
      slope = TEXTURE_STORE(TEXTURE_LOAD(image, at + ivec2(1, 0)) - TEXTURE_LOAD(image, at));
    })");
  const Tensor slopes = apply_filter(difference, {{"image", eased}}, {.size = Size{2, 1}, .channels = 1})[0];

  std::cout << "slopes:";
  for (const float slope : slopes.read<float>()) std::cout << ' ' << slope;
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
