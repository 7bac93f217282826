#include "gl/resources/host_formats.h"

#include <algorithm>
#include <array>

#include "core/format.h"

namespace gltensor::gl {
namespace {

struct HostFormat {
  GLenum format;
  std::string_view name;
  /// Of the narrowest values that it may be read as, or 0 if it has to be wrapped as its own storage.
  std::size_t least_bytes;
};

constexpr GLenum kLuminance8 = 0x8040;

// clang-format off
constexpr std::array<HostFormat, 36> kHostFormats{{
    {GL_R8, "GL_R8", 0}, {GL_RG8, "GL_RG8", 0}, {GL_RGBA8, "GL_RGBA8", 0}, {GL_RGBA16F, "GL_RGBA16F", 0},
    {GL_RGBA32F, "GL_RGBA32F", 0}, {GL_RG32UI, "GL_RG32UI", 0}, {GL_RGBA32UI, "GL_RGBA32UI", 0},
    {GL_RGBA32I, "GL_RGBA32I", 0}, {GL_RGBA8UI, "GL_RGBA8UI", 0}, {GL_RGBA, "GL_RGBA", 0},

    {GL_RGB, "GL_RGB", 1}, {GL_RGB8, "GL_RGB8", 1}, {GL_RGB565, "GL_RGB565", 1}, {GL_RGBA4, "GL_RGBA4", 1},
    {GL_RGB5_A1, "GL_RGB5_A1", 1}, {GL_RGB10_A2, "GL_RGB10_A2", 1}, {GL_SRGB8, "GL_SRGB8", 1},
    {GL_SRGB8_ALPHA8, "GL_SRGB8_ALPHA8", 1}, {0x80E1, "GL_BGRA", 1}, {0x93A1, "GL_BGRA8", 1},
    {GL_LUMINANCE, "GL_LUMINANCE", 1}, {kLuminance8, "GL_LUMINANCE8", 1}, {GL_LUMINANCE_ALPHA, "GL_LUMINANCE_ALPHA", 1},
    {0x8045, "GL_LUMINANCE8_ALPHA8", 1}, {GL_ALPHA, "GL_ALPHA", 1},

    {GL_R16F, "GL_R16F", 2}, {GL_RG16F, "GL_RG16F", 2}, {GL_RGB16F, "GL_RGB16F", 2},
    {GL_R11F_G11F_B10F, "GL_R11F_G11F_B10F", 2}, {GL_RGB9_E5, "GL_RGB9_E5", 2},

    {GL_R32F, "GL_R32F", 4}, {GL_RG32F, "GL_RG32F", 4}, {GL_RGB32F, "GL_RGB32F", 4}, {0x822A, "GL_R16", 4},
    {0x822C, "GL_RG16", 4}, {0x805B, "GL_RGBA16", 4},
}};
// clang-format on

const HostFormat* find_format(GLenum format) {
  const auto found = std::find_if(kHostFormats.begin(), kHostFormats.end(),
                                  [&](const HostFormat& row) { return row.format == format; });
  return found == kHostFormats.end() ? nullptr : &*found;
}

}  // namespace

bool can_be_read_as(GLenum format, const Storage& storage) {
  if (storage.type == StorageType::R8) return format == GL_LUMINANCE || format == kLuminance8;
  const HostFormat* known = find_format(format);
  return known && known->least_bytes > 0 && known->least_bytes <= size_of(storage.value_type) &&
         storage.components == Components::floating && storage.channels == 4;
}

std::string name_of_format(GLenum format) {
  const HostFormat* known = find_format(format);
  return known ? std::string(known->name) : text("{:#x}", format);
}

}  // namespace gltensor::gl
