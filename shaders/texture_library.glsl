// The functions behind the texture macros. A shader gets those that it reaches.

uvec2 gt_pack_halves(vec4 value) {
  return uvec2(packHalf2x16(value.xy), packHalf2x16(value.zw));
}

// SwiftShader packs what is not a finite half as rubbish, which even reaches the other half of the word.
uvec2 gt_encode_halves(vec4 value) {
  uvec4 bits = floatBitsToUint(value);
  uvec4 magnitude = bits & 0x7fffffffu;
  uvec4 is_beyond = uvec4(greaterThanEqual(magnitude, uvec4(0x477ff000u)));
  uvec4 beyond = is_beyond * ((bits >> 16 & 0x8000u) | 0x7c00u | uvec4(greaterThan(magnitude, uvec4(0x7f800000u))) << 9);
  return gt_pack_halves(uintBitsToFloat(bits & (is_beyond - 1u))) | beyond.xz | beyond.yw << 16;
}

vec4 gt_decode_halves(uvec4 texel) {
  return vec4(unpackHalf2x16(texel.x), unpackHalf2x16(texel.y));
}

uvec2 packHalf4x16(vec4 value) {
  return gt_encode_halves(value);
}

vec4 unpackHalf4x16(uvec2 bits) {
  return gt_decode_halves(bits.xyxy);
}

vec4 unpackHalf4x16(uvec4 texel) {
  return gt_decode_halves(texel);
}

// A write to RGBA16F truncates and saturates, which biases every layer of a network. Rounding to nearest even first
// makes it agree with packed storage. This works on the bits because compilers remove a pack that is unpacked again.
vec4 gt_round_to_half(vec4 value) {
  uvec4 bits = floatBitsToUint(value);
  vec4 normal = uintBitsToFloat((bits + 0xfffu + ((bits >> 13) & 1u)) & 0xffffe000u);
  vec4 subnormal = roundEven(value * 16777216.0) * (1.0 / 16777216.0);
  vec4 infinite = uintBitsToFloat((bits & 0x80000000u) | 0x7f800000u);
  uvec4 magnitude = bits & 0x7fffffffu;
  vec4 result = mix(normal, subnormal, lessThan(magnitude, uvec4(0x38800000u)));
  result = mix(result, infinite, greaterThanEqual(magnitude, uvec4(0x477ff000u)));
  return mix(result, value, greaterThan(magnitude, uvec4(0x7f800000u)));
}

// A finite value stays finite as a half, so that a mask of -1e9 does not turn a softmax into NaN.
// The product brings back an infinity or a NaN. For the largest float it is 4, which still rounds to the largest half.
vec4 gt_saturate_half(vec4 value) { return clamp(value, -65504.0, 65504.0) + value * 1.2e-38; }

// Rounding in a sixth of the instructions, where packing is one. The compiler cannot know that `zero` is.
vec4 gt_round_by_packing(vec4 value) {
  uint zero = floatBitsToUint(gl_FragCoord.x) >> 31;
  return gt_decode_halves((gt_pack_halves(value) ^ zero).xyxy);
}

// Half of a half's last place more, and a trace more or less by its last bit, so that truncation gives the nearest half
// and ties go to even. Infinities and NaN stay as they are.
vec4 gt_round_before_truncating(vec4 value) {
  return value + uintBitsToFloat(floatBitsToUint(value) & 0xff802000u) * (4095.0 / 8388608.0);
}

// A third of the work of gt_saturate_half and gt_round_to_half. It leaves subnormal halves to the target's own rounding.
vec4 gt_round_saturated(vec4 value) {
  return uintBitsToFloat(floatBitsToUint(gt_round_before_truncating(gt_saturate_half(value))) & 0xffffe000u);
}

// Debug mode's texelFetch. Out of range it gives bits that are NaN as one float and as two halves. It has no
// branch, since SwiftShader takes minutes to compile a shader with one for each fetch.
#define CHECKED_FETCH(Texel, Sampler, Position, poison)                                   \
  Texel gt_checked_fetch(Sampler source, Position at, int level) {                        \
    Position inside = clamp(at, Position(0), textureSize(source, level) - 1);             \
    Texel found = texelFetch(source, inside, level), wrong = Texel(poison);               \
    return at == inside ? found : wrong;                                                  \
  }
CHECKED_FETCH(vec4, sampler2D, ivec2, uintBitsToFloat(0x7fff7fffu))
CHECKED_FETCH(uvec4, usampler2D, ivec2, 0x7fff7fffu)
CHECKED_FETCH(ivec4, isampler2D, ivec2, 0x7fff7fff)
CHECKED_FETCH(vec4, sampler2DArray, ivec3, uintBitsToFloat(0x7fff7fffu))
CHECKED_FETCH(uvec4, usampler2DArray, ivec3, 0x7fff7fffu)
CHECKED_FETCH(ivec4, isampler2DArray, ivec3, 0x7fff7fff)

// texelFetch through a sampler with the nearest filter, for drivers on which that is faster.
#define SAMPLED_FETCH(Texel, Sampler, ArraySampler)                                                   \
  Texel gt_sampled_fetch(Sampler source, ivec2 at, int level) {                                       \
    return textureLod(source, (vec2(at) + 0.5) * (1.0 / vec2(textureSize(source, 0))), 0.0);          \
  }                                                                                                   \
  Texel gt_sampled_fetch(ArraySampler source, ivec3 at, int level) {                                  \
    vec2 uv = (vec2(at.xy) + 0.5) * (1.0 / vec2(textureSize(source, 0).xy));                          \
    return textureLod(source, vec3(uv, at.z), 0.0);                                                   \
  }
SAMPLED_FETCH(vec4, sampler2D, sampler2DArray)
SAMPLED_FETCH(uvec4, usampler2D, usampler2DArray)
SAMPLED_FETCH(ivec4, isampler2D, isampler2DArray)

// From a camera's frame to its buffer. Each column is a row of a 2x3 matrix, and then a side of the frame.
vec2 gt_transform(vec2 uv, mat2x4 frame) { return vec4(uv, 1.0, 0.0) * frame; }
vec2 gt_transform_texel(ivec2 at, mat2x4 frame) {
  return gt_transform((vec2(at) + 0.5) / vec2(frame[0].w, frame[1].w), frame);
}

// Emulated sampling. `mode` starts with a TextureFilter and a TextureWrap.
#define LINEAR 1
#define REPEAT 1
#define MIRROR 2
#define ZERO 3

ivec2 gt_wrap(ivec2 at, ivec2 size, int wrap) {
  // Reflected about -1/2, because % is undefined for a negative operand.
  ivec2 negative = ivec2(lessThan(at, ivec2(0)));
  ivec2 reflected = abs(at + negative);
  if (wrap == REPEAT) return abs(negative * (size - 1) - reflected % size);
  if (wrap == MIRROR) return min(reflected % (2 * size), 2 * size - 1 - reflected % (2 * size));
  return clamp(at, ivec2(0), size - 1);
}

// Selects where the weight is zero, so that an infinite neighbour does not spoil a texel that is hit exactly.
vec4 gt_blend(vec4 a, vec4 b, float weight) {
  return weight == 0.0 ? a : a * (1.0 - weight) + b * weight;
}

ivec4 gt_blend(ivec4 a, ivec4 b, float weight) {
  return weight == 0.0 ? a : ivec4(roundEven(gt_blend(vec4(a), vec4(b), weight)));
}

#define SAMPLE(name, tap, Value, Sampler, decode)                                                      \
  Value tap(Sampler source, ivec2 at, int wrap) {                                                      \
    ivec2 inside = gt_wrap(at, textureSize(source, 0), wrap);                                          \
    return wrap == ZERO && at != inside ? Value(0) : decode(texelFetch(source, inside, 0));            \
  }                                                                                                    \
  Value name(Sampler source, vec2 uv, ivec3 mode) {                                                    \
    vec2 position = uv * vec2(textureSize(source, 0));                                                 \
    if (mode.x != LINEAR) return tap(source, ivec2(floor(position)), mode.y);                          \
    vec2 corner = floor(position - 0.5);                                                               \
    vec2 weight = position - 0.5 - corner;                                                             \
    ivec2 at = ivec2(corner);                                                                          \
    Value low = gt_blend(tap(source, at, mode.y), tap(source, at + ivec2(1, 0), mode.y), weight.x);    \
    at.y += 1;                                                                                         \
    Value high = gt_blend(tap(source, at, mode.y), tap(source, at + ivec2(1, 0), mode.y), weight.x);   \
    return gt_blend(low, high, weight.y);                                                              \
  }
SAMPLE(gt_sample_floats, gt_tap_floats, vec4, sampler2D, vec4)
SAMPLE(gt_sample_FP16_COMPAT, gt_tap_FP16_COMPAT, vec4, usampler2D, gt_decode_halves)
SAMPLE(gt_sample_FP32_COMPAT, gt_tap_FP32_COMPAT, vec4, usampler2D, uintBitsToFloat)
SAMPLE(gt_sample_I32, gt_tap_I32, ivec4, isampler2D, ivec4)

// Lookup tables. `table` is the number of entries, the index offset, and 1 if the entries are bytes.
bool gt_table_contains(int value, ivec3 table) {
  return value >= -table.y && value < table.x - table.y;
}

#define LOOKUP(name, Sampler, decode)                                                           \
  float name(Sampler source, int value, ivec3 table) {                                          \
    int index = clamp(value, -table.y, table.x - 1 - table.y) + table.y;                        \
    int width = textureSize(source, 0).x;                                                       \
    vec4 texel = decode(texelFetch(source, ivec2(index / 4 % width, index / 4 / width), 0));    \
    return table.z == 1 ? roundEven(texel[index & 3] * 255.0) : texel[index & 3];               \
  }
LOOKUP(gt_lookup_floats, sampler2D, vec4)
LOOKUP(gt_lookup_FP16_COMPAT, usampler2D, gt_decode_halves)
LOOKUP(gt_lookup_FP32_COMPAT, usampler2D, uintBitsToFloat)
LOOKUP(gt_lookup_I32, isampler2D, vec4)
