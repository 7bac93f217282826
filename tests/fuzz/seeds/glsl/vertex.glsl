#version 300 es
TEXTURE_OUTPUT(0, o);
void main() { o = TEXTURE_STORE(vec4(1)); }
#version 300 es
in vec2 a_position;
layout(location = 1) in vec2 a_texCoord;
TEXTURE_INPUT(heights);
void main() { gl_Position = TEXTURE_LOAD(heights, ivec2(a_position)); }
