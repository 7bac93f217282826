#pragma once

#include "core/storage.h"
#include "gl/platform/api.h"

namespace gltensor::gl {

/// GL's names for a storage.
struct Format {
  GLenum internal;
  GLenum external;  ///< With `component_type`, the pair in which texels are uploaded.
  GLenum component_type;
};

constexpr Format format_of(const Storage& storage) {
  switch (storage.type) {
    case StorageType::FP16: return {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT};
    case StorageType::FP16_COMPAT: return {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT};
    case StorageType::FP32: return {GL_RGBA32F, GL_RGBA, GL_FLOAT};
    case StorageType::FP32_COMPAT: return {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT};
    case StorageType::UI8: return {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
    case StorageType::R8: return {GL_R8, GL_RED, GL_UNSIGNED_BYTE};
    case StorageType::RG8: return {GL_RG8, GL_RG, GL_UNSIGNED_BYTE};
    case StorageType::I32: break;
  }
  return {GL_RGBA32I, GL_RGBA_INTEGER, GL_INT};
}

}  // namespace gltensor::gl
