#include "gl/resources/framebuffers.h"

#include <array>

#include "core/integers.h"

namespace gltensor::gl {
namespace {

// Reached only by permuting many outputs, since a framebuffer goes when any of its textures does.
constexpr std::size_t kMostFramebuffers = 16384;

constexpr auto kColorAttachments = [] {
  std::array<GLenum, GL_COLOR_ATTACHMENT31 - GL_COLOR_ATTACHMENT0 + 1> attachments{};
  for (GLenum i = 0; i < attachments.size(); ++i) attachments[i] = GL_COLOR_ATTACHMENT0 + i;
  return attachments;
}();

}  // namespace

const std::shared_ptr<const Handle>& Framebuffers::get(std::span<const Attachment> targets) {
  key_.clear();
  for (const Attachment& target : targets) {
    target.texture->take_over();
    key_.emplace_back(target.texture->name(), target.layer);
  }
  auto found = framebuffers_.find(key_);
  if (found == framebuffers_.end()) {
    if (framebuffers_.size() >= kMostFramebuffers) forget(holders_.begin()->first);
    found = framebuffers_.emplace(key_, std::make_shared<Handle>(create(targets))).first;
    for (const Attachment& target : targets) holders_[target.texture->name()].insert(key_);
  }
  return found->second;
}

void Framebuffers::bind(GLenum binding, std::span<const Attachment> targets) {
  const GLuint name = get(targets)->name();
  binding == GL_DRAW_FRAMEBUFFER ? device_.bindings().bind_draw_framebuffer(name)
                                 : device_.gl().BindFramebuffer(binding, name);
}

void Framebuffers::invalidate(int targets) const {
  device_.gl().InvalidateFramebuffer(GL_DRAW_FRAMEBUFFER, targets, kColorAttachments.data());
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
  device_.bindings().bind_draw_framebuffer(framebuffer.name());
  const auto attachments = std::span(kColorAttachments).first(targets.size());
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
  // A browser would stall for the answer, and a draw tells of the same fault.
  const GLenum status =
      gl.is_webgl() && !device_.debug() ? GL_FRAMEBUFFER_COMPLETE : gl.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
  device_.check_after_wait("making a framebuffer");
  if (status != GL_FRAMEBUFFER_COMPLETE) {
    fail(ErrorCode::unsupported, "the driver cannot draw to these textures: {} (framebuffer status {:#x})", join(types),
         status);
  }
  return framebuffer;
}

}  // namespace gltensor::gl
