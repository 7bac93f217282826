// Texels between host memory and textures, mostly through pixel buffers. The layers of an array follow each other as
// rows.
#pragma once

#include <functional>

#include "gl/resources/buffer.h"
#include "gl/resources/texture.h"

namespace gltensor::gl {

using TexelWriter = std::function<void(const TexelView&)>;

/// Fills the corner `extent` of a texture.
void upload(Texture& texture, Extent extent, const TexelWriter& writer);

// A buffer's bytes as the words of an `I32` texture, and back, with no trip to the host.
constexpr int kWordTexelBytes = 16;
Extent extent_of_words(const Buffer& buffer);
void copy_words(const Buffer& from, Texture& to);
void copy_words(Texture& from, const Buffer& to);

// What reading shares with uploading.

/// How the host sees the corner `extent` of a texture, with no memory yet.
template <class Memory>
BasicTexelView<Memory> view_of(const Texture& texture, Extent extent) {
  return {.width = extent.width,
          .height = extent.height * extent.layers,
          .stride = extent.width + texture.row_padding(),
          .channels = texture.storage().channels,
          .type = texture.storage().value_type};
}

inline void* buffer_offset(std::size_t bytes) {
  return reinterpret_cast<void*>(bytes);  // NOLINT(performance-no-int-to-ptr): GL's convention
}

/// Fills a texture of our own from its texels, row by row with no padding.
void upload_texels(Texture& texture, const void* texels);

/// Binds a framebuffer to read one layer from.
void read_from(Texture& texture, int layer);

}  // namespace gltensor::gl
