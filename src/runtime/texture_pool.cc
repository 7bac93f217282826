#include "runtime/texture_pool.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace gltensor::runtime {
namespace {

constexpr std::size_t kMostIdleTextures = 256;
constexpr std::size_t kMostIdleTextureBytes = std::size_t{128} << 20;

}  // namespace

TexturePtr TexturePool::lease(GLTexture::Type type, const Extent& extent) {
  const auto found = std::find_if(idle_.begin(), idle_.end(), [&](const TexturePtr& idle) {
    return idle->storage().type == type && idle->extent() == extent;
  });
  TexturePtr texture;
  if (found == idle_.end()) {
    texture = std::make_shared<gl::Texture>(device_, type, extent);
  } else {
    texture = std::move(*found);
    idle_.erase(found);
    idle_bytes_ -= texture->bytes();
  }
  return {texture.get(), [texture](gl::Texture* leased) mutable {
            // Moved out, because a weak pointer to the lease keeps this deleter alive.
            leased->device().defer([returned = std::move(texture)](gl::Device& device) {
              auto& pool = device.service<TexturePool>();
              pool.idle_.push_front(returned);
              pool.idle_bytes_ += returned->bytes();
              pool.trim(kMostIdleTextures, kMostIdleTextureBytes);
            });
          }};
}

void TexturePool::trim(std::size_t most_textures, std::size_t most_bytes) {
  while (idle_.size() > most_textures || idle_bytes_ > most_bytes) {
    const TexturePtr oldest = std::move(idle_.back());
    idle_.pop_back();
    idle_bytes_ -= oldest->bytes();
  }
}

void poison(gl::Texture& texture) {
  if (!texture.device().debug()) return;
  const DataType type = texture.storage().value_type;
  const float odd = type == DataType::uint8 ? 0.67F : -1234567.0F;
  const float value = is_floating(type) ? std::numeric_limits<float>::quiet_NaN() : odd;
  texture.clear({value, value, value, value});
}

}  // namespace gltensor::runtime
