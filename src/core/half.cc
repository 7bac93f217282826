#include "gltensor/core/half.h"

#include <bit>
#include <cstddef>

#include "core/format.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace gltensor {
namespace {

constexpr std::uint32_t kFloatInfinity = 0x7f800000;
constexpr std::uint32_t kHalfInfinity = 0x7c00;
constexpr int kDroppedBits = 13;
constexpr std::uint32_t kExponentGap = (127 - 15) << 23;

std::uint32_t shift_to_nearest_even(std::uint32_t value, int bits) {
  return (value + (1U << (bits - 1)) - 1 + ((value >> bits) & 1)) >> bits;
}

std::uint32_t narrow_magnitude(std::uint32_t bits) {
  if (bits > kFloatInfinity) return kHalfInfinity | 0x200 | ((bits >> kDroppedBits) & 0x3ff);
  if (bits >= std::bit_cast<std::uint32_t>(65520.0F)) return kHalfInfinity;
  if (bits >= std::bit_cast<std::uint32_t>(0x1p-14F)) return shift_to_nearest_even(bits - kExponentGap, kDroppedBits);
  if (bits < std::bit_cast<std::uint32_t>(0x1p-25F)) return 0;
  return shift_to_nearest_even((bits & 0x7fffff) | 0x800000, 126 - static_cast<int>(bits >> 23));
}

std::uint32_t widen_magnitude(std::uint32_t bits) {
  if (bits >= kHalfInfinity) return kFloatInfinity | (bits << kDroppedBits);
  if (bits >= 0x400) return (bits << kDroppedBits) + kExponentGap;
  return std::bit_cast<std::uint32_t>(static_cast<float>(bits) * 0x1p-24F);
}

// Each convert_blocks does as many whole vectors as there are, and returns how many values that was.
#if defined(__x86_64__) || defined(__i386__)

// The system must also save the wide registers, which bits 1 and 2 of its own register say.
__attribute__((target("xsave"))) bool has_f16c() {
  constexpr unsigned kNeeded = bit_F16C | bit_AVX | bit_OSXSAVE;
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid(1, &unused, &unused, &features, &unused) != 0 && (features & kNeeded) == kNeeded &&
         (_xgetbv(0) & 6) == 6;
}

bool has_vector_conversion() {
  static const bool answer = has_f16c();
  return answer;
}

__attribute__((target("avx,f16c"))) std::size_t convert_blocks(const float* from, half* to, std::size_t count) {
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
  }
  return i;
}

__attribute__((target("avx,f16c"))) std::size_t convert_blocks(const half* from, float* to, std::size_t count) {
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
  }
  return i;
}

#elif defined(__aarch64__)

bool has_vector_conversion() { return true; }

std::size_t convert_blocks(const float* from, half* to, std::size_t count) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    vst1_u16(reinterpret_cast<std::uint16_t*>(to + i), vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(from + i))));
  }
  return i;
}

std::size_t convert_blocks(const half* from, float* to, std::size_t count) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    vst1q_f32(to + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(reinterpret_cast<const std::uint16_t*>(from + i)))));
  }
  return i;
}

#else

bool has_vector_conversion() { return false; }

std::size_t convert_blocks(const void* /*from*/, void* /*to*/, std::size_t /*count*/) { return 0; }

#endif

template <class From, class To>
void convert_all(std::span<const From> from, std::span<To> to) {
  if (from.size() != to.size()) {
    fail(ErrorCode::shape_mismatch, "convert: {} values cannot fill {} places", from.size(), to.size());
  }
  std::size_t i = has_vector_conversion() ? convert_blocks(from.data(), to.data(), from.size()) : 0;
  for (; i < from.size(); ++i) to[i] = To(from[i]);
}

}  // namespace

half::half(float value) noexcept {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  bits_ = static_cast<std::uint16_t>(((bits >> 16) & 0x8000) | narrow_magnitude(bits & 0x7fffffff));
}

half::operator float() const noexcept {
  return std::bit_cast<float>(((bits_ & 0x8000U) << 16) | widen_magnitude(bits_ & 0x7fffU));
}

void convert(std::span<const float> from, std::span<half> to) { convert_all(from, to); }
void convert(std::span<const half> from, std::span<float> to) { convert_all(from, to); }

}  // namespace gltensor
