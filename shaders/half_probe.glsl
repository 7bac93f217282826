#version 300 es
// Draws `value` into a texture of halves, or else says which components of that have kept it.
uniform highp sampler2D halves;
uniform highp vec4 value;
uniform bool checks;
out highp vec4 result;

void main() {
  result = checks ? vec4(equal(floatBitsToUint(texelFetch(halves, ivec2(0), 0)), floatBitsToUint(value))) : value;
}
