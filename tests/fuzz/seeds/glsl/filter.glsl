#version 300 es
#extension GL_EXT_any : enable
#pragma debug(on)
#define TWICE(x) ((x) * $(TAG))
#define COUNT (1 << 1)
#if defined(COUNT) && COUNT % 3 == 2 || !__VERSION__
const int kCount = COUNT + 0x1;
#elif __LINE__
#error never
#else
#undef COUNT
#endif
#line 40
precision highp float;
TEXTURE_INPUT(image);
TEXTURE_INPUT(frames[kCount]);
uniform highp usampler2D mask, others[2];
layout(std140) uniform Block { vec4 gain; } blocks[2];
uniform struct Light { vec3 place[2]; } light;
TEXTURE_OUTPUT(0, first);
layout(location = 1) out ivec4 second;
in vec2 v_texCoord;
void main() { // A comment, \
  continued.
  if (textureSize(image, 0).x < 1) discard;
  first = TEXTURE_STORE(TWICE(TEXTURE_LOAD(frames[1], ivec2(0))) + TEXTURE_SAMPLE(image, v_texCoord));
  second = ivec4(packHalf4x16(vec4(1.5e-3)), 0u, 1);
}
