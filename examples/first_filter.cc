// A filter from one texture to two.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

constexpr const char* kShader = R"(#version 300 es
TEXTURE_INPUT(image);
TEXTURE_OUTPUT(0, brighter);
TEXTURE_OUTPUT(1, tinted);
uniform float gain;
layout(std140) uniform Tint { vec4 tint; };

void main() {
  vec4 texel = TEXTURE_LOAD(image, ivec2(gl_FragCoord.xy));
  brighter = TEXTURE_STORE(texel * gain + $(LIFT));
  tinted = TEXTURE_STORE(texel * tint);
})";

int main() try {
  GLContext context;
  const std::vector<float> pixels{0.25F, 0.5F, 0.75F, 1.0F};
  const GLPlainTexture image(context, GLTexture::FP16, 1, 1, {.data = pixels});
  GLPlainTexture brighter(context, GLTexture::FP16, 1, 1);
  GLPlainTexture tinted(context, GLTexture::UI8, 1, 1);

  GLFilter filter(context, "grade", kShader, {{"LIFT", "0.125"}});
  filter.set_uniform("gain", 2.0F);
  filter.attach_uniform_buffer<float>("Tint", [](std::span<float> tint) { tint[0] = tint[3] = 1; });
  filter.run({{"image", image}}, {brighter, tinted});

  brighter.map_read([](const ConstTexelView& view) { std::cout << "red: " << view.row<half>(0)[0] << '\n'; });

  GLPBO pending = tinted.read_async();  // returns at once
  pending.collect(
      [](const ConstTexelView& view) { std::cout << "byte: " << int{view.row<std::uint8_t>(0)[0]} << '\n'; });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
