#pragma once

#include <list>
#include <memory>

#include "gl/resources/texture.h"

namespace gltensor::runtime {

using TexturePtr = std::shared_ptr<gl::Texture>;

/// The textures that a context keeps between graphs. It needs the context current.
class TexturePool {
 public:
  explicit TexturePool(gl::Device& device) : device_(device) {}

  /// A texture with any contents, which comes back here when it is dropped.
  TexturePtr lease(GLTexture::Type type, const Extent& extent);
  [[nodiscard]] std::size_t idle_bytes() const { return idle_bytes_; }
  void release() { trim(0, 0); }

 private:
  void trim(std::size_t most_textures, std::size_t most_bytes);

  gl::Device& device_;
  std::list<TexturePtr> idle_;  // the latest first
  std::size_t idle_bytes_ = 0;
};

/// In debug mode, fills a texture that is about to be written with what no result should be made from.
void poison(gl::Texture& texture);

}  // namespace gltensor::runtime
