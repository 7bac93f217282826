#version 300 es
// Copies texels from one storage to another.

TEXTURE_INPUT(source);
TEXTURE_OUTPUT(0, copy);

void main() {
  copy = TEXTURE_STORE(TEXTURE_LOAD(source, ivec2(gl_FragCoord.xy)));
}
