#include "gl/device/handle.h"

#include "core/format.h"
#include "gl/device/device.h"

namespace gltensor::gl {
namespace {

GLsync as_fence(std::uintptr_t value) {
  return reinterpret_cast<GLsync>(value);  // NOLINT(performance-no-int-to-ptr): it was a pointer
}

std::uintptr_t generate(const Api& gl, ObjectType type) {
  GLuint name = 0;
  switch (type) {
    case ObjectType::texture: gl.GenTextures(1, &name); break;
    case ObjectType::buffer: gl.GenBuffers(1, &name); break;
    case ObjectType::framebuffer: gl.GenFramebuffers(1, &name); break;
    case ObjectType::sampler: gl.GenSamplers(1, &name); break;
    case ObjectType::vertex_array: gl.GenVertexArrays(1, &name); break;
    case ObjectType::query: gl.GenQueries(1, &name); break;
    case ObjectType::program: return gl.CreateProgram();
    case ObjectType::vertex_shader: return gl.CreateShader(GL_VERTEX_SHADER);
    case ObjectType::fragment_shader: return gl.CreateShader(GL_FRAGMENT_SHADER);
    case ObjectType::compute_shader: return gl.CreateShader(GL_COMPUTE_SHADER);
    case ObjectType::fence: return reinterpret_cast<std::uintptr_t>(gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
  }
  return name;
}

void erase(const Api& gl, ObjectId id) {
  const auto name = static_cast<GLuint>(id.second);
  switch (id.first) {
    case ObjectType::texture: return gl.DeleteTextures(1, &name);
    case ObjectType::buffer: return gl.DeleteBuffers(1, &name);
    case ObjectType::framebuffer: return gl.DeleteFramebuffers(1, &name);
    case ObjectType::sampler: return gl.DeleteSamplers(1, &name);
    case ObjectType::vertex_array: return gl.DeleteVertexArrays(1, &name);
    case ObjectType::query: return gl.DeleteQueries(1, &name);
    case ObjectType::program: return gl.DeleteProgram(name);
    case ObjectType::vertex_shader:
    case ObjectType::compute_shader:
    case ObjectType::fragment_shader: return gl.DeleteShader(name);
    case ObjectType::fence: return gl.DeleteSync(as_fence(id.second));
  }
}

}  // namespace

ObjectId Registry::create(ObjectType type) {
  const ObjectId id{type, generate(gl_, type)};
  if (id.second == 0) return id;
  bytes_[id] = 0;
  ++stats_.live_objects;
  if (type != ObjectType::fence) ++stats_.objects_created;
  return id;
}

void Registry::set_bytes(ObjectId id, std::size_t bytes) {
  stats_.live_bytes += bytes - std::exchange(bytes_[id], bytes);
}

void Registry::destroy(ObjectId id) {
  set_bytes(id, 0);
  bytes_.erase(id);
  --stats_.live_objects;
  erase(gl_, id);
}

void Registry::destroy_all() {
  while (!bytes_.empty()) destroy(bytes_.begin()->first);
}

Handle::Handle(Device& device, ObjectType type) : id_(device.registry().create(type)) {
  if (id_.second == 0) {
    device.check_after_wait("making a GL object");
    fail(ErrorCode::driver_error, "the driver refused to make a GL object, and gave no reason");
  }
  device_ = device.shared_from_this();
}

Handle& Handle::operator=(Handle&& other) noexcept {
  const Handle old(std::move(*this));
  device_ = std::move(other.device_);
  id_ = other.id_;
  return *this;
}

Handle::~Handle() {
  if (device_) device_->defer([id = id_](Device& device) { device.destroy(id); });
}

GLsync Handle::fence() const { return as_fence(id_.second); }

void Handle::set_bytes(std::size_t bytes) const { device_->registry().set_bytes(id_, bytes); }

}  // namespace gltensor::gl
