#pragma once

#include <string_view>

namespace gltensor {

/// How a texture holds its texels. Users write these as `GLTexture::Type` and `GLTexture::FP16`.
struct StorageTypes {
  enum Type {
    FP16,         ///< RGBA16F. A new texture becomes `FP16_COMPAT` where that is not renderable.
    FP16_COMPAT,  ///< Four halves in RG32UI.
    FP32,         ///< RGBA32F. A new texture becomes `FP32_COMPAT` where that is not renderable.
    FP32_COMPAT,  ///< The bits of four floats in RGBA32UI.
    UI8,          ///< RGBA8, which shaders see as 0 to 1.
    R8,
    RG8,
    I32,  ///< RGBA32I. The texture macros give and take `ivec4` for it.
  };
};

[[nodiscard]] std::string_view to_string(StorageTypes::Type type) noexcept;

}  // namespace gltensor
