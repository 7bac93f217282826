#include "gl/resources/framebuffers.h"

#include <numeric>

#include "core/integers.h"

namespace gltensor::gl {
namespace {

// Reached only by permuting many outputs, since a framebuffer goes when any of its textures does.
constexpr std::size_t kMostFramebuffers = 16384;

std::vector<GLenum> color_attachments(int count) {
  std::vector<GLenum> attachments(count);
  std::iota(attachments.begin(), attachments.end(), GL_COLOR_ATTACHMENT0);
  return attachments;
}

}  // namespace

void Framebuffers::bind(GLenum binding, std::span<const Attachment> targets) {
  key_.clear();
  for (const Attachment& target : targets) {
    target.texture->take_over();
    key_.emplace_back(target.texture->name(), target.layer);
  }
  auto found = framebuffers_.find(key_);
  if (found == framebuffers_.end()) {
    if (framebuffers_.size() >= kMostFramebuffers) forget(holders_.begin()->first);
    found = framebuffers_.emplace(key_, create(targets)).first;
    for (const Attachment& target : targets) holders_[target.texture->name()].insert(key_);
  }
  device_.gl().BindFramebuffer(binding, found->second.name());
}

void Framebuffers::invalidate(int targets) const {
  device_.gl().InvalidateFramebuffer(GL_DRAW_FRAMEBUFFER, targets, color_attachments(targets).data());
}

void Framebuffers::forget(GLuint texture) {
  const auto holder = holders_.extract(texture);
  if (!holder) return;
  for (const Key& key : holder.mapped()) {
    for (const auto& attachment : key) {
      const auto other = holders_.find(attachment.first);
      if (other != holders_.end() && other->second.erase(key) && other->second.empty()) holders_.erase(other);
    }
    // Out of the map before it is destroyed, because that may run other threads' deferred calls of this function.
    const auto framebuffer = framebuffers_.extract(key);
  }
}

Handle Framebuffers::create(std::span<const Attachment> targets) const {
  const Api& gl = device_.gl();
  Handle framebuffer(device_, ObjectType::framebuffer);
  gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer.name());
  const std::vector<GLenum> attachments = color_attachments(count_of(targets));
  std::vector<std::string_view> types;
  for (int i = 0; i < count_of(targets); ++i) {
    const Texture& texture = *targets[i].texture;
    if (texture.is_array()) {
      gl.FramebufferTextureLayer(GL_DRAW_FRAMEBUFFER, attachments[i], texture.name(), 0, targets[i].layer);
    } else {
      gl.FramebufferTexture2D(GL_DRAW_FRAMEBUFFER, attachments[i], GL_TEXTURE_2D, texture.name(), 0);
    }
    types.push_back(texture.storage().name);
  }
  gl.DrawBuffers(count_of(attachments), attachments.data());
  const GLenum status = gl.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
  device_.check_after_wait("making a framebuffer");
  if (status != GL_FRAMEBUFFER_COMPLETE) {
    fail(ErrorCode::unsupported, "the driver cannot draw to these textures: {} (framebuffer status {:#x})", join(types),
         status);
  }
  return framebuffer;
}

}  // namespace gltensor::gl
