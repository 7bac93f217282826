// The only place where GL objects are made and deleted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "gl/platform/api.h"

namespace gltensor::gl {

class Device;

enum class ObjectType {
  texture,
  buffer,
  framebuffer,
  sampler,
  vertex_array,
  query,
  program,
  vertex_shader,
  fragment_shader,
  compute_shader,
  fence
};

/// A GL name, or a fence's pointer.
using ObjectId = std::pair<ObjectType, std::uintptr_t>;

/// The live GL objects of a context, so that those which outlive it can still be freed with it.
class Registry {
 public:
  Registry(const Api& gl, ContextStats& stats) : gl_(gl), stats_(stats) {}

  /// The name is 0 if the driver refused.
  ObjectId create(ObjectType type);
  void set_bytes(ObjectId id, std::size_t bytes);
  void destroy(ObjectId id);
  void destroy_all();

 private:
  const Api& gl_;
  ContextStats& stats_;
  std::map<ObjectId, std::size_t> bytes_;
};

/// Owns one GL object. It is made with the context current, and may be destroyed anywhere and at any time.
class Handle {
 public:
  Handle() = default;
  Handle(Device& device, ObjectType type);
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  explicit operator bool() const { return device_ != nullptr; }
  [[nodiscard]] GLuint name() const { return static_cast<GLuint>(id_.second); }
  [[nodiscard]] GLsync fence() const;
  /// Records the object's memory in the context's statistics.
  void set_bytes(std::size_t bytes) const;

 private:
  std::shared_ptr<Device> device_;
  ObjectId id_{};
};

}  // namespace gltensor::gl
