#include "gl/storage.h"

#include <array>

#include "core/format.h"

namespace gltensor {
namespace gl {
namespace {

// clang-format off
constexpr std::array<Storage, 8> kStorages{{
    {GLTexture::FP16, "FP16", GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT,
     Components::floating, DataType::float16, 4, "vec4", "", "gt_round_to_half"},
    {GLTexture::FP16_COMPAT, "FP16_COMPAT", GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT,
     Components::unsigned_integer, DataType::float16, 4, "uvec2", "gt_decode_halves", "gt_encode_halves"},
    {GLTexture::FP32, "FP32", GL_RGBA32F, GL_RGBA, GL_FLOAT,
     Components::floating, DataType::float32, 4, "vec4", "", ""},
    {GLTexture::FP32_COMPAT, "FP32_COMPAT", GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
     Components::unsigned_integer, DataType::float32, 4, "uvec4", "uintBitsToFloat", "floatBitsToUint"},
    {GLTexture::UI8, "UI8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE,
     Components::floating, DataType::uint8, 4, "vec4", "", ""},
    {GLTexture::R8, "R8", GL_R8, GL_RED, GL_UNSIGNED_BYTE,
     Components::floating, DataType::uint8, 1, "vec4", "", ""},
    {GLTexture::RG8, "RG8", GL_RG8, GL_RG, GL_UNSIGNED_BYTE,
     Components::floating, DataType::uint8, 2, "vec4", "", ""},
    {GLTexture::I32, "I32", GL_RGBA32I, GL_RGBA_INTEGER, GL_INT,
     Components::integer, DataType::int32, 4, "ivec4", "", ""},
}};
// clang-format on

bool is_known(GLTexture::Type type) { return static_cast<std::size_t>(type) < kStorages.size(); }

}  // namespace

const Storage& storage_of(GLTexture::Type type) {
  if (!is_known(type)) fail(ErrorCode::invalid_argument, "{} is not a GLTexture::Type", static_cast<int>(type));
  return kStorages[type];
}

bool is_renderable(GLTexture::Type type, const Capabilities& capabilities) {
  return renderable_type(type, capabilities) == type;
}

GLTexture::Type renderable_type(GLTexture::Type type, const Capabilities& capabilities) {
  if (type == GLTexture::FP16 && !capabilities.half_targets) return GLTexture::FP16_COMPAT;
  if (type == GLTexture::FP32 && !capabilities.float_targets) return GLTexture::FP32_COMPAT;
  return type;
}

}  // namespace gl

std::string_view to_string(GLTexture::Type type) noexcept {
  return gl::is_known(type) ? gl::kStorages[type].name : "unknown";
}

}  // namespace gltensor
