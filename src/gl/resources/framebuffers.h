#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "gl/resources/texture.h"

namespace gltensor::gl {

/// One layer of a texture, to draw to or read from.
struct Attachment {
  Texture* texture = nullptr;
  int layer = 0;
};

/// A framebuffer for each list of targets in use. None is ever given other attachments, because that makes the driver
/// validate it again, and one stale attachment would clip a draw silently.
class Framebuffers {
 public:
  explicit Framebuffers(Device& device) : device_(device) {}

  /// Holding it keeps the memory of its textures alive.
  const std::shared_ptr<const Handle>& get(std::span<const Attachment> targets);
  void bind(GLenum binding, std::span<const Attachment> targets);
  /// Tells the driver that the old contents of the bound draw framebuffer are not needed.
  void invalidate(int targets) const;
  /// Drops the framebuffers that hold a texture, and would keep its memory alive.
  void forget(GLuint texture);

 private:
  using Key = std::vector<std::pair<GLuint, int>>;

  Handle create(std::span<const Attachment> targets) const;

  Device& device_;
  std::map<Key, std::shared_ptr<const Handle>> framebuffers_;
  std::map<GLuint, std::set<Key>> holders_;
  Key key_;  // kept to spare each draw an allocation
};

}  // namespace gltensor::gl
