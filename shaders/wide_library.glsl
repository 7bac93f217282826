// The operations of a formula on integers of 64 bits, in two's complement. The low word is x.

bool gt_wide_has_minus(uvec2 a) { return a.y >= 0x80000000u; }
// As unsigned numbers.
bool gt_wide_below(uvec2 a, uvec2 b) { return a.y < b.y || (a.y == b.y && a.x < b.x); }
bool gt_wide_less(uvec2 a, uvec2 b) { return gt_wide_below(a ^ uvec2(0u, 0x80000000u), b ^ uvec2(0u, 0x80000000u)); }
bool gt_wide_less_equal(uvec2 a, uvec2 b) { return !gt_wide_less(b, a); }
uvec2 gt_wide_minimum(uvec2 a, uvec2 b) { return gt_wide_less(b, a) ? b : a; }
uvec2 gt_wide_maximum(uvec2 a, uvec2 b) { return gt_wide_less(a, b) ? b : a; }
uvec2 gt_wide_bit_and(uvec2 a, uvec2 b) { return a & b; }
uvec2 gt_wide_bit_xor(uvec2 a, uvec2 b) { return a ^ b; }

uvec2 gt_wide_add(uvec2 a, uvec2 b) { return a + b + uvec2(0u, a.x + b.x < a.x); }
uvec2 gt_wide_subtract(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }
uvec2 gt_wide_negate(uvec2 a) { return gt_wide_subtract(uvec2(0u), a); }
uvec2 gt_wide_negate_if(uvec2 a, bool negates) { return negates ? gt_wide_negate(a) : a; }
uvec2 gt_wide_abs(uvec2 a) { return gt_wide_negate_if(a, gt_wide_has_minus(a)); }
uvec2 gt_wide_sign(uvec2 a) { return gt_wide_has_minus(a) ? uvec2(0xffffffffu) : uvec2(a != uvec2(0u), 0u); }

// The upper half of the low words' product comes from their halves.
uvec2 gt_wide_multiply(uvec2 a, uvec2 b) {
  uvec2 p = uvec2(a.x & 0xffffu, a.x >> 16);
  uvec2 q = uvec2(b.x & 0xffffu, b.x >> 16);
  uint first = p.y * q.x + (p.x * q.x >> 16);
  uint second = p.x * q.y + (first & 0xffffu);
  return uvec2(a.x * b.x, p.y * q.y + (first >> 16) + (second >> 16) + a.x * b.y + a.y * b.x);
}

// Conversions.

uvec2 gt_join_words(int low, int high) { return uvec2(low, high); }
int gt_wide_wrap_int32(uvec2 a) { return int(a.x); }
int gt_wide_high_word(uvec2 a) { return int(a.y); }
bool gt_wide_to_bool(uvec2 a) { return a != uvec2(0u); }

// For a float from 0 to 2^63. Both steps are exact, since each part has at most its 24 bits.
uvec2 gt_wide_truncate(float size) {
  float high = floor(size * (1.0 / 4294967296.0));
  return uvec2(size - high * 4294967296.0, high);
}

uvec2 gt_to_wide(int x) { return uvec2(x, x >> 31); }
uvec2 gt_to_wide(float x) {
  bool is_huge = gt_magnitude(x) >= 0x5f000000u;
  uvec2 limit = gt_has_minus(x) ? uvec2(0u, 0x80000000u) : uvec2(0xffffffffu, 0x7fffffffu);
  uvec2 whole = gt_wide_negate_if(gt_wide_truncate(is_huge ? 0.0 : abs(x)), gt_has_minus(x));
  return gt_is_nan(x) ? uvec2(0u) : (is_huge ? limit : whole);
}

// SwiftShader's own conversion rounds twice from 2^31 on. Here only the sum rounds.
float gt_word_to_float(uint word) { return float(word >> 16) * 65536.0 + float(word & 65535u); }

// It rounds once: the magnitude is shifted into one word, whose last bit notes whether any was lost.
float gt_wide_to_float(uvec2 a) {
  uvec2 size = gt_wide_abs(a);
  int shift = max((floatBitsToInt(float(size.y)) >> 23) - 126, 1);
  uint lost = size.x << (32 - shift);
  uint top = size.y << (32 - shift) | size.x >> 1 >> (shift - 1) | uint(lost != 0u);
  float value = size.y == 0u ? gt_word_to_float(size.x) : gt_word_to_float(top) * intBitsToFloat((127 + shift) << 23);
  return gt_wide_has_minus(a) ? -value : value;
}

// Division, with no loop. By zero it gives 0.

float gt_wide_estimate(uvec2 size) { return float(size.y) * 4294967296.0 + float(size.x); }

// The state is the quotient so far, and the rest. Floats give 18 more bits of the former, and never too much.
uvec4 gt_wide_refine(uvec4 state, uvec2 divisor, float reciprocal) {
  uvec2 more = gt_wide_truncate(gt_wide_estimate(state.zw) * reciprocal);
  return uvec4(gt_wide_add(state.xy, more), gt_wide_subtract(state.zw, gt_wide_multiply(more, divisor)));
}

// The quotient and the remainder of the magnitudes.
uvec4 gt_wide_divide_sizes(uvec2 a, uvec2 b) {
  uvec2 divisor = gt_wide_abs(b);
  float reciprocal = (1.0 - 1.0 / 524288.0) / max(gt_wide_estimate(divisor), 1.0);
  uvec4 state = uvec4(0u, 0u, gt_wide_abs(a));
  state = gt_wide_refine(gt_wide_refine(state, divisor, reciprocal), divisor, reciprocal);
  state = gt_wide_refine(gt_wide_refine(state, divisor, reciprocal), divisor, reciprocal);
  uvec4 next = uvec4(gt_wide_add(state.xy, uvec2(1u, 0u)), gt_wide_subtract(state.zw, divisor));
  return b == uvec2(0u) ? uvec4(0u) : (gt_wide_below(state.zw, divisor) ? state : next);
}

uvec2 gt_wide_divide(uvec2 a, uvec2 b) {
  return gt_wide_negate_if(gt_wide_divide_sizes(a, b).xy, gt_wide_has_minus(a) != gt_wide_has_minus(b));
}

uvec2 gt_wide_fmod(uvec2 a, uvec2 b) { return gt_wide_negate_if(gt_wide_divide_sizes(a, b).zw, gt_wide_has_minus(a)); }

uvec2 gt_wide_mod(uvec2 a, uvec2 b) {
  uvec2 rest = gt_wide_fmod(a, b);
  return rest != uvec2(0u) && gt_wide_has_minus(rest) != gt_wide_has_minus(b) ? gt_wide_add(rest, b) : rest;
}

// The state is the result so far, and the square.
uvec4 gt_wide_power_step(uvec4 state, uint bits) {
  return uvec4((bits & 1u) != 0u ? gt_wide_multiply(state.xy, state.zw) : state.xy, gt_wide_multiply(state.zw, state.zw));
}

#define TIMES_4(statement) statement statement statement statement
#define TIMES_32(statement) TIMES_4(TIMES_4(statement statement))

uvec2 gt_wide_pow(uvec2 base, uvec2 exponent) {
  uvec4 state = uvec4(1u, 0u, base);
  uvec2 bits = exponent;
  TIMES_32(state = gt_wide_power_step(state, bits.x); bits.x >>= 1;)
  // An odd number to the power of 2^32 is 1 + 2^34 k, whose own powers are 1 + 2^34 k n. An even one's is 0.
  uvec2 rest = bits.y == 0u ? uvec2(1u, 0u) : uvec2(state.z, state.w * bits.y);
  return gt_wide_has_minus(exponent) && gt_wide_abs(base) != uvec2(1u, 0u) ? uvec2(0u) : gt_wide_multiply(state.xy, rest);
}
