#version 300 es
// Covers the target with one triangle, since the two of a quad would both shade the texels on its diagonal.

in vec2 a_position;
out vec2 v_texCoord;

void main() {
  v_texCoord = a_position * 0.5 + 0.5;
  gl_Position = vec4(a_position, 0.0, 1.0);
}
