// Transcendental functions. GLSL bounds the error of few of its own, and those only in absolute terms near their zeros,
// so these use series on reduced arguments, and the built-in exp and log only where they are accurate.
// Those that networks use choose with mix, since drivers make branches of ?: and are then several times slower.

#define PI 3.14159265358979
#define LN_2 0.693147180559945

float gt_exp(float x) {
  // The largest results overflow inside some drivers' exp, so they are a square.
  float root = exp(clamp(x, -104.0, 89.0) * mix(1.0, 0.5, x > 80.0));
  float value = mix(mix(root, 0.0, x < -87.33654), root * root, x > 80.0);
  return mix(mix(value, gt_infinity(), x > 88.72283), x, gt_is_nan(x));
}

// The same for an x that is at most 0, or NaN.
float gt_decay(float x) {
  return mix(mix(exp(clamp(x, -104.0, 0.0)), 0.0, x < -87.33654), x, gt_is_nan(x));
}

float gt_expm1(float x) {
  float series = x + x * x * (1.0 / 2.0 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 +
                 x * (1.0 / 5040.0 + x * (1.0 / 40320.0)))))));
  return mix(gt_exp(x) - 1.0, series, gt_less(abs(x), 0.5));
}

// log(1 + x) for x from -0.3 to 0.42, as 2 atanh(x / (2 + x)).
float gt_log_near_one(float x) {
  float s = x / (2.0 + x);
  float q = s * s;
  return 2.0 * (s + s * q * (1.0 / 3.0 + q * (1.0 / 5.0 + q * (1.0 / 7.0 + q * (1.0 / 9.0)))));
}

// Splits a positive normal float into a power of two and a factor from sqrt(1/2) to sqrt(2), and takes the latter's log.
float gt_split_log(float x, out float exponent) {
  int power = (floatBitsToInt(x) - 0x3f3504f3) >> 23;
  exponent = float(power);
  return gt_log_near_one(intBitsToFloat(floatBitsToInt(x) - power * 0x800000) - 1.0);
}

float gt_log(float x) {
  float exponent;
  float value = gt_split_log(x, exponent);
  value += exponent * LN_2;
  return mix(mix(mix(x, value, gt_is_finite(x)), gt_nan(), gt_has_minus(x)), -gt_infinity(), gt_magnitude(x) < 0x800000u);
}

float gt_log1p(float x) { return mix(gt_log(1.0 + x), gt_log_near_one(x), gt_less(abs(x), 0.3)); }

float gt_pow(float base, float exponent) {
  float twos;
  float log_factor = gt_split_log(abs(base), twos);
  float size = gt_exp(exponent * (twos * LN_2 + log_factor));
  // Small whole powers are products, so that they are exact where they can be.
  float count = abs(exponent);
  bool whole = gt_floor(count) == count;
  if (whole && count < 32.0) {
    int bits = int(count);
    float square = abs(base);
    float product = 1.0;
#define SQUARE_AND_MULTIPLY product *= (bits & 1) != 0 ? square : 1.0; square *= square; bits >>= 1;
    SQUARE_AND_MULTIPLY SQUARE_AND_MULTIPLY SQUARE_AND_MULTIPLY SQUARE_AND_MULTIPLY SQUARE_AND_MULTIPLY
    size = exponent < 0.0 ? gt_divide(1.0, product) : product;
  }
  if (gt_magnitude(base) < 0x800000u || gt_is_inf(base) || gt_is_inf(exponent)) {
    size = abs(base) == 1.0 ? 1.0 : ((abs(base) > 1.0) != gt_has_minus(exponent) ? gt_infinity() : 0.0);
  }
  bool odd = whole && count < 16777216.0 && (int(min(count, 16777216.0)) & 1) != 0;
  bool undefined = !gt_are_ordered(base, exponent) || (base < 0.0 && gt_is_finite(base) && !whole);
  bool one = gt_is_zero(exponent) || floatBitsToInt(base) == 0x3f800000;
  return one ? 1.0 : (undefined ? gt_nan() : (odd ? gt_with_sign(size, base) : size));
}

float gt_sigmoid(float x) {
  float small = gt_decay(-abs(x));
  return mix(1.0, small, x < 0.0) / (1.0 + small);
}

float gt_tanh(float x) {
  float grown = gt_expm1(2.0 * min(abs(x), 10.0));
  return mix(gt_with_sign(mix(grown / (grown + 2.0), 1.0, abs(x) > 9.5), x), x, gt_is_nan(x));
}

// Both halve before they square, since exp(x) overflows a little before they do.
float gt_cosh(float x) {
  float root = gt_exp(0.5 * abs(x));
  float large = (0.5 * root) * root;
  return abs(x) > 20.0 ? large : large + 0.25 / large;
}

float gt_sinh(float x) {
  float grown = gt_expm1(abs(x));
  return gt_with_sign(abs(x) > 20.0 ? gt_cosh(x) : 0.5 * (grown + grown / (grown + 1.0)), x);
}

float gt_asinh(float x) {
  float size = abs(x);
  float near = gt_log1p(size + size * size / (1.0 + sqrt(1.0 + size * size)));
  return gt_is_finite(x) ? gt_with_sign(size > 4096.0 ? gt_log(size) + LN_2 : near, x) : x;
}

float gt_acosh(float x) {
  float over = x - 1.0;
  float near = gt_log1p(over + gt_sqrt(over * (x + 1.0)));
  return gt_less_equal(1.0, x) ? (x > 4096.0 ? gt_log(x) + LN_2 : near) : gt_nan();
}

float gt_atanh(float x) {
  float size = abs(x);
  float value = size == 1.0 ? gt_infinity() : 0.5 * gt_log1p(2.0 * size / (1.0 - size));
  return gt_less_equal(size, 1.0) ? gt_with_sign(value, x) : gt_nan();
}

float gt_erf(float x) {
  float size = min(abs(x), 5.0);
  float q = size * size;
  float series = 1.128379167 * size * (1.0 - q * (1.0 / 3.0 - q * (1.0 / 10.0 - q * (1.0 / 42.0 - q * (1.0 / 216.0 -
                 q * (1.0 / 1320.0 - q * (1.0 / 9360.0)))))));
  // Abramowitz and Stegun, formula 7.1.26, which is good to 1.5e-7.
  float t = 1.0 / (1.0 + 0.3275911 * size);
  float tail = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return mix(gt_with_sign(mix(1.0 - tail * exp(-q), series, size < 0.65), x), x, gt_is_nan(x));
}

// The angle of (x, y) in the first quadrant.
float gt_angle(float y, float x) {
  bool steep = y > 2.414213562 * x;
  bool diagonal = y > 0.414213562 * x;
  float t = (steep ? -x : (diagonal ? y - x : y)) / (steep ? y : (diagonal ? y + x : x));
  float q = t * t;
  float series = t - t * q * (1.0 / 3.0 - q * (1.0 / 5.0 - q * (1.0 / 7.0 - q * (1.0 / 9.0 - q * (1.0 / 11.0 -
                 q * (1.0 / 13.0 - q * (1.0 / 15.0 - q * (1.0 / 17.0))))))));
  return series + (steep ? PI / 2.0 : (diagonal ? PI / 4.0 : 0.0));
}

float gt_atan(float x) { return gt_is_nan(x) ? x : gt_with_sign(gt_angle(min(abs(x), 1e20), 1.0), x); }

float gt_asin(float x) {
  float size = abs(x);
  return gt_less_equal(size, 1.0) ? gt_with_sign(gt_angle(size, gt_sqrt((1.0 - size) * (1.0 + size))), x) : gt_nan();
}

float gt_acos(float x) {
  return gt_less_equal(abs(x), 1.0) ? 2.0 * gt_angle(gt_sqrt(1.0 - x), gt_sqrt(1.0 + x)) : gt_nan();
}

// 32 bits of 1 / (2 pi), from the one that is `first` - 31 places behind the point.
uint gt_turn_bits(int first) {
  int word = first >> 5;
  uvec2 pair = word == 0 ? uvec2(0u, 0x28be60dbu) :
               word == 1 ? uvec2(0x28be60dbu, 0x9391054au) :
               word == 2 ? uvec2(0x9391054au, 0x7f09d5f4u) :
               word == 3 ? uvec2(0x7f09d5f4u, 0x7d4d3770u) :
               word == 4 ? uvec2(0x7d4d3770u, 0x36d8a566u) :
               word == 5 ? uvec2(0x36d8a566u, 0x4f10e410u) : uvec2(0x4f10e410u, 0x7f9458eau);
  return (pair.x << (first & 31)) | (pair.y >> 1 >> (31 - (first & 31)));
}

// The upper 32 bits of a product whose first factor has 24.
uint gt_product_high(uint a, uint b) {
  uvec2 x = uvec2(a >> 16, a & 0xffffu);
  uvec2 y = uvec2(b >> 16, b & 0xffffu);
  uint middle = x.y * y.x + (x.y * y.y >> 16);
  return x.x * y.x + (middle >> 16) + (((middle & 0xffffu) + x.x * y.y) >> 16);
}

// The sine and cosine of |x|. The whole quarter turns are removed in fixed point, which is exact for any float.
vec2 gt_sin_cos(float x) {
  uint significand = (gt_magnitude(x) & 0x7fffffu) | 0x800000u;
  int first = max(int(gt_magnitude(x) >> 23) - 150 + 32, 0);
  uint middle_bits = gt_turn_bits(first + 32);
  uint carried = gt_product_high(significand, gt_turn_bits(first + 64));
  uint low = significand * middle_bits + carried;
  uint high = significand * gt_turn_bits(first) + gt_product_high(significand, middle_bits) + uint(low < carried);
  uint quarter = (high + 0x20000000u) >> 30;
  int rest = int(high - (quarter << 30));
  // A small negative rest is mirrored first, or its two words would cancel.
  float size = rest < 0 ? float(~rest) + float(~low) / 4294967296.0 : float(rest) + float(low) / 4294967296.0;
  float angle = (rest < 0 ? -size : size) * (2.0 * PI / 4294967296.0);
  if (abs(x) < PI / 4.0) {
    angle = abs(x);
    quarter = 0u;
  }
  float q = angle * angle;
  float sine = angle - angle * q * (1.0 / 6.0 - q * (1.0 / 120.0 - q * (1.0 / 5040.0 - q * (1.0 / 362880.0))));
  float cosine = 1.0 - q * (1.0 / 2.0 - q * (1.0 / 24.0 - q * (1.0 / 720.0 - q * (1.0 / 40320.0 - q / 3628800.0))));
  vec2 result = (quarter & 1u) != 0u ? vec2(cosine, -sine) : vec2(sine, cosine);
  return gt_is_finite(x) ? ((quarter & 2u) != 0u ? -result : result) : vec2(gt_nan());
}

float gt_sin(float x) {
  float value = gt_sin_cos(x).x;
  return gt_has_minus(x) ? gt_negate(value) : value;
}

float gt_cos(float x) { return gt_sin_cos(x).y; }

float gt_tan(float x) {
  vec2 both = gt_sin_cos(x);
  return (gt_has_minus(x) ? gt_negate(both.x) : both.x) / both.y;
}
