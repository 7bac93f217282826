#include "core/storage.h"

#include <array>

#include "core/format.h"

namespace gltensor {
namespace {

constexpr std::array<Storage, 8> kStorages{{
    {StorageType::FP16, "FP16", Components::floating, DataType::float16, 4, "vec4", "", "gt_round_to_half"},
    {StorageType::FP16_COMPAT, "FP16_COMPAT", Components::unsigned_integer, DataType::float16, 4, "uvec2",
     "gt_decode_halves", "gt_encode_halves"},
    {StorageType::FP32, "FP32", Components::floating, DataType::float32, 4, "vec4", "", ""},
    {StorageType::FP32_COMPAT, "FP32_COMPAT", Components::unsigned_integer, DataType::float32, 4, "uvec4",
     "uintBitsToFloat", "floatBitsToUint"},
    {StorageType::UI8, "UI8", Components::floating, DataType::uint8, 4, "vec4", "", ""},
    {StorageType::R8, "R8", Components::floating, DataType::uint8, 1, "vec4", "", ""},
    {StorageType::RG8, "RG8", Components::floating, DataType::uint8, 2, "vec4", "", ""},
    {StorageType::I32, "I32", Components::integer, DataType::int32, 4, "ivec4", "", ""},
}};

bool is_known(StorageType type) { return static_cast<std::size_t>(type) < kStorages.size(); }

}  // namespace

const Storage& storage_of(StorageType type) {
  if (!is_known(type)) fail(ErrorCode::invalid_argument, "{} is not a GLTexture::Type", static_cast<int>(type));
  return kStorages[type];
}

bool is_renderable(StorageType type, const Capabilities& capabilities) {
  return renderable_type(type, capabilities) == type;
}

StorageType renderable_type(StorageType type, const Capabilities& capabilities) {
  if (type == StorageType::FP16 && !capabilities.half_targets) return StorageType::FP16_COMPAT;
  if (type == StorageType::FP32 && !capabilities.float_targets) return StorageType::FP32_COMPAT;
  return type;
}

std::string_view to_string(StorageType type) noexcept { return is_known(type) ? kStorages[type].name : "unknown"; }

}  // namespace gltensor
