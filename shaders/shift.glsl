#version 300 es
// Moves each row of a buffer right by its left padding. Both textures hold the buffer's bytes, 16 to a texel.

TEXTURE_INPUT(source);
TEXTURE_OUTPUT(0, shifted);
uniform ivec3 row;  // its left padding, its elements and its pitch, in bytes
uniform int layer;

int byte_at(int position) {
  ivec2 size = textureSize(source, 0).xy;
  int texel = position >> 4;
  int line = texel / size.x;
#if $(LAYERED)
  ivec4 words = TEXTURE_LOAD(source, ivec3(texel % size.x, line % size.y, line / size.y));
#else
  ivec4 words = TEXTURE_LOAD(source, ivec2(texel % size.x, line));
#endif
  return words[position >> 2 & 3] >> (position & 3) * 8 & 255;
}

void main() {
  ivec2 size = textureSize(source, 0).xy;
  ivec2 at = ivec2(gl_FragCoord.xy);
  int first = ((layer * size.y + at.y) * size.x + at.x) * 16;
  ivec4 words = ivec4(0);
  for (int i = 0; i < 16; ++i) {
    int column = (first + i) % row.z;
    if (column < row.x) continue;
    words[i >> 2] |= byte_at(first + i - (column < row.x + row.y ? row.x : 0)) << (i & 3) * 8;
  }
  shifted = TEXTURE_STORE(words);
}
