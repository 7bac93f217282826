// The operations of a formula that GLSL leaves undefined for some operands, made to follow IEEE 754 and NumPy.
// NaN is tested and made through its bits, since compilers may assume that there is none.
// Those that networks use have no ?: around a call or another ?:. NVIDIA and ANGLE make a branch of that, and SwiftShader
// takes exponential time over a chain of branches.

float gt_nan() { return uintBitsToFloat(0x7fc00000u); }
float gt_infinity() { return uintBitsToFloat(0x7f800000u); }
uint gt_magnitude(float x) { return floatBitsToUint(x) & 0x7fffffffu; }
bool gt_is_nan(float x) { return gt_magnitude(x) > 0x7f800000u; }
bvec4 gt_is_nan(vec4 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
bool gt_is_inf(float x) { return gt_magnitude(x) == 0x7f800000u; }
bool gt_is_finite(float x) { return gt_magnitude(x) < 0x7f800000u; }
bool gt_is_zero(float x) { return gt_magnitude(x) == 0u; }
bool gt_has_minus(float x) { return floatBitsToInt(x) < 0; }
bool gt_are_ordered(float a, float b) { return max(gt_magnitude(a), gt_magnitude(b)) <= 0x7f800000u; }

// The magnitude of `x` with the sign of `sign_of`.
float gt_with_sign(float x, float sign_of) {
  return uintBitsToFloat(gt_magnitude(x) | (floatBitsToUint(sign_of) & 0x80000000u));
}

// `x`, as a value of which the compiler knows nothing.
float gt_opaque(float x, int zero) { return intBitsToFloat(floatBitsToInt(x) ^ zero); }

// Storage.

ivec4 gt_to_bytes(vec4 texel) { return ivec4(texel * 255.0 + 0.5); }
vec4 gt_from_bytes(ivec4 values) { return vec4(values & 255) * (1.0 / 255.0); }
// An element of a block holds two vectors of halves.
mediump vec4 gt_half_weights(uvec4 both, int which) {
  uvec2 bits = which == 0 ? both.xy : both.zw;
  return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}
// A word of weights holds four signed bytes.
float gt_byte(int word, int lane) { return float(word << (24 - 8 * lane) >> 24); }
float gt_lane(vec4 texel, int lane) {
  vec2 pair = lane < 2 ? texel.xy : texel.zw;
  return (lane & 1) == 0 ? pair.x : pair.y;
}
int gt_lane(ivec4 texel, int lane) {
  ivec2 pair = lane < 2 ? texel.xy : texel.zw;
  return (lane & 1) == 0 ? pair.x : pair.y;
}

// Conversions. A float becomes an integer by truncation, saturates, and is 0 if it is NaN.

float gt_to_float(int x) { return float(x); }
float gt_to_float(bool x) { return float(x); }
int gt_to_int(bool x) { return int(x); }
int gt_to_int(float x) {
  float number = mix(x, 0.0, gt_is_nan(x));
  return int(clamp(number, -2147483648.0, 2147483520.0)) + 127 * int(number >= 2147483648.0);
}
bool gt_to_bool(int x) { return x != 0; }
bool gt_to_bool(float x) { return !gt_is_zero(x); }
float gt_round_to_half(float x) { return gt_round_to_half(vec4(x)).x; }
int gt_wrap_int32(int x) { return x; }
int gt_wrap_int16(int x) { return ((x & 65535) ^ 32768) - 32768; }
int gt_wrap_int8(int x) { return ((x & 255) ^ 128) - 128; }
int gt_wrap_uint8(int x) { return x & 255; }
int gt_float_bits(float x) { return floatBitsToInt(x); }
int gt_half_bits(float x) { return int(gt_encode_halves(vec4(x, 0.0, 0.0, 0.0)).x); }
float gt_from_float_bits(int bits) { return intBitsToFloat(bits); }
float gt_from_half_bits(int bits) { return unpackHalf2x16(uint(bits)).x; }

// Comparisons.

bool gt_logical_not(bool x) { return !x; }
bool gt_less(float a, float b) { return gt_are_ordered(a, b) && a < b; }
bool gt_less_equal(float a, float b) { return gt_are_ordered(a, b) && a <= b; }
bool gt_equal(float a, float b) { return gt_are_ordered(a, b) && a == b; }
float gt_minimum(float a, float b) { return mix(gt_nan(), min(a, b), gt_are_ordered(a, b)); }
float gt_maximum(float a, float b) { return mix(gt_nan(), max(a, b), gt_are_ordered(a, b)); }
int gt_minimum(int a, int b) { return min(a, b); }
int gt_maximum(int a, int b) { return max(a, b); }

// Quick forms, for bounds that are numbers and in order.
float gt_keep_within(float x, float low, float high) { return mix(min(max(x, low), high), x, gt_is_nan(x)); }
vec4 gt_keep_within(vec4 x, float low, float high) { return mix(min(max(x, low), high), x, gt_is_nan(x)); }
// For a NaN, this may give anything.
float gt_round_within(float x, float low, float high) { return roundEven(min(max(x, low), high)); }
vec4 gt_round_within(vec4 x, float low, float high) { return roundEven(min(max(x, low), high)); }
// As integers, the negative floats come first, up to -infinity, and then the NaNs.
float gt_rectify(float x) { return mix(x, 0.0, floatBitsToInt(x) <= -0x800000); }
vec4 gt_rectify(vec4 x) { return mix(x, vec4(0.0), lessThanEqual(floatBitsToInt(x), ivec4(-0x800000))); }
float gt_reciprocal(float x) { return 1.0 / x; }

// Integers. Division by zero gives 0. Magnitudes are divided, since / and % are undefined for negative operands.

uint gt_magnitude(int x) { return x < 0 ? 0u - uint(x) : uint(x); }
int gt_negate(int x) { return 0 - x; }
int gt_abs(int x) { return int(gt_magnitude(x)); }
int gt_sign(int x) { return clamp(x, -1, 1); }

int gt_divide(int a, int b) {
  int size = int(gt_magnitude(a) / max(gt_magnitude(b), 1u));
  return b == 0 ? 0 : ((a < 0) != (b < 0) ? 0 - size : size);
}

int gt_fmod(int a, int b) {
  int size = int(gt_magnitude(a) % max(gt_magnitude(b), 1u));
  return a < 0 ? 0 - size : size;
}

int gt_mod(int a, int b) {
  int rest = gt_fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// These two round down, and the divisor is positive.
int gt_quotient(int a, int divisor) { return a < 0 ? ~int(uint(~a) / uint(divisor)) : int(uint(a) / uint(divisor)); }
int gt_remainder(int a, int divisor) { return a - gt_quotient(a, divisor) * divisor; }

// No function here has a loop, because all the loops of a shader count towards llvmpipe's cap on steps.
#define TIMES_4(statement) statement statement statement statement
#define TIMES_32(statement) TIMES_4(TIMES_4(statement statement))

int gt_pow(int base, int exponent) {
  ivec3 state = ivec3(1, base, exponent);  // the result, the square, and the bits that are left
  TIMES_32(state = ivec3(state.x * ((state.z & 1) != 0 ? state.y : 1), state.y * state.y, state.z >> 1);)
  return exponent < 0 && base != 1 && base != -1 ? 0 : state.x;
}

// Floats.

float gt_negate(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000u); }
float gt_abs(float x) { return uintBitsToFloat(gt_magnitude(x)); }
float gt_sign(float x) { return gt_is_nan(x) || gt_is_zero(x) ? gt_abs(x) : gt_with_sign(1.0, x); }

// From 2^23 on every float is whole, and some drivers round through a 32-bit integer.
bool gt_has_no_fraction(float x) { return gt_magnitude(x) >= 0x4b000000u; }
float gt_floor(float x) { return mix(gt_with_sign(floor(x), x), x, gt_has_no_fraction(x)); }
float gt_ceil(float x) { return mix(gt_with_sign(ceil(x), x), x, gt_has_no_fraction(x)); }
float gt_round(float x) { return mix(gt_with_sign(roundEven(x), x), x, gt_has_no_fraction(x)); }

// The leading 12 bits, so that the product of two such parts is exact.
float gt_high_part(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// GPUs multiply by a reciprocal, so that 41 / 41 may fall short of 1. One correction by the exact remainder mends that.
float gt_divide(float a, float b) {
  // The reciprocal of a huge divisor would be flushed to zero.
  float scale = mix(1.0, 0.125, gt_magnitude(b) > 0x7e000000u);
  float top = a * scale;
  float bottom = b * scale;
  float reciprocal = 1.0 / bottom;
  float rough = top * reciprocal;
  float high = gt_high_part(rough);
  float bottom_high = gt_high_part(bottom);
  float rest = top - high * bottom_high - high * (bottom - bottom_high);
  float refined = high + rest * reciprocal;
  // Near the bottom of the range the remainder would be flushed too.
  uint least = min(min(gt_magnitude(top), gt_magnitude(bottom)), gt_magnitude(rough));
  float size = mix(rough, refined, all(bvec2(gt_is_finite(refined), least > 0x10000000u)));
  bvec2 endless = bvec2(gt_is_zero(b), gt_is_inf(a));
  size = mix(mix(size, 0.0, gt_is_inf(b)), gt_infinity(), any(endless));
  bvec3 undefined = bvec3(!gt_are_ordered(a, b), all(bvec2(gt_is_zero(a), endless.x)), all(bvec2(endless.y, gt_is_inf(b))));
  return mix(gt_with_sign(size, uintBitsToFloat(floatBitsToUint(a) ^ floatBitsToUint(b))), gt_nan(), any(undefined));
}

// The same for a divisor within a billion times of 1, which has none of the special cases.
float gt_divide_by(float a, float b) {
  float reciprocal = 1.0 / b;
  float rough = a * reciprocal;
  float high = gt_high_part(rough);
  float b_high = gt_high_part(b);
  float refined = high + (a - high * b_high - high * (b - b_high)) * reciprocal;
  return mix(rough, refined, gt_magnitude(rough) - 0x20000000u < 0x5f000000u);
}

// Exact, by long division of the significands, eight bits at a time.
float gt_fmod(float a, float b) {
  uint exponent = gt_magnitude(b) >> 23;
  if (!gt_is_finite(a) || gt_is_nan(b) || exponent == 0u) return gt_nan();
  if (gt_magnitude(a) < gt_magnitude(b)) return a;
  uint divisor = (gt_magnitude(b) & 0x7fffffu) | 0x800000u;
  uint rest = ((gt_magnitude(a) & 0x7fffffu) | 0x800000u) % divisor;
  int bits = int((gt_magnitude(a) >> 23) - exponent);
  TIMES_32(rest = (rest << clamp(bits, 0, 8)) % divisor; bits -= 8;)
  // Scaled by the exponent's bits, since a factor as small as the divisor's last place may not be a normal float.
  int scaled = floatBitsToInt(float(rest)) + (int(exponent) - 150) * 0x800000;
  return gt_with_sign(rest == 0u || scaled < 0x800000 ? 0.0 : intBitsToFloat(scaled), a);
}

float gt_mod(float a, float b) {
  float rest = gt_fmod(a, b);
  return gt_is_zero(rest) ? gt_with_sign(0.0, b) : (gt_has_minus(rest) != gt_has_minus(b) ? rest + b : rest);
}

float gt_sqrt(float x) {
  // A square root may be computed as the reciprocal of inversesqrt, or as x times it.
  float root = mix(mix(x, sqrt(x), gt_is_finite(x)), gt_nan(), gt_has_minus(x));
  return mix(root, gt_with_sign(0.0, x), gt_magnitude(x) < 0x800000u);
}
