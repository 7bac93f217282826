// What a context keeps between graphs. Both need the context current.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "gl/filter.h"
#include "kernels/kernel.h"

namespace gltensor::runtime {

using TexturePtr = std::shared_ptr<gl::Texture>;

class TexturePool {
 public:
  explicit TexturePool(gl::Device& device) : device_(device) {}

  /// A texture with any contents, which comes back here when it is dropped.
  TexturePtr lease(GLTexture::Type type, const gl::Extent& extent);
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

class FilterCache {
 public:
  explicit FilterCache(gl::Device& device);

  std::shared_ptr<gl::Filter> get(const kernels::Kernel& kernel);
  [[nodiscard]] std::size_t size() const { return recent_.size(); }
  void release();

 private:
  using Entries = std::list<std::pair<std::string, std::shared_ptr<gl::Filter>>>;

  gl::Device& device_;
  gl::glsl::Library library_;
  Entries recent_;  // the latest first
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
};

}  // namespace gltensor::runtime
