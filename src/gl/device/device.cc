#include "gl/device/device.h"

#include <utility>

#include "gl/device/probe.h"

namespace gltensor::gl {

Device::Device(std::unique_ptr<PlatformContext> platform, const ContextOptions& options)
    : platform_(std::move(platform)),
      hosted_(!platform_ || platform_->has_host()),
      debug_(options.debug.value_or(false)),
      polls_programs_(options.polls_programs),
      log_(options.log, options.log_level) {}

std::shared_ptr<Device> Device::open(std::unique_ptr<PlatformContext> platform, const GLLoader& loader,
                                     const ContextOptions& options) {
  auto device = std::make_shared<Device>(std::move(platform), options);
  const Current current(*device);
  device->api_.emplace(loader, device->debug_, options.profile == Profile::webgl);
  device->bindings_.emplace(device->gl());
  device->registry_.emplace(device->gl(), device->stats_);
  device->begin();
  device->target_ = {probe_capabilities(*device, options.profile.value_or(Profile::native))};
  device->cache_.emplace(options.cache_folder, options.cache_limit, device->capabilities(), device->log_);
  if (const auto allow = device->gl().optional.MaxShaderCompilerThreads; allow && options.parallel_compile)
    allow(UINT32_MAX);
  const Profile profile = device->capabilities().profile;
  device->log_(LogLevel::info, "{}, {}{}", device->capabilities().renderer, device->capabilities().version,
               profile == Profile::native ? "" : text(", {} profile", profile));
  return device;
}

void Device::release_caches() noexcept {
  for (const auto& release : releases_) release();
}

void Device::finish() {
  gl().Finish();
  check_after_wait("waiting for the GPU");
}

void Device::take_over(GLuint texture) {
  if (!host_ || host_->has_parameters(texture)) return;
  bind_texture(0, GL_TEXTURE_2D, texture, 0);
  host_->reset_parameters(texture);
}

void Device::bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler, bool activates) {
  if (host_ && host_->save_texture_unit(unit, target)) bindings_->forget();
  bindings_->bind_texture(unit, target, texture, sampler, activates);
}

void Device::bind_range(GLenum target, int index, GLuint buffer, std::size_t offset, std::size_t size) {
  if (host_) host_->save_range(target, index);
  gl().BindBufferRange(target, index, buffer, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(size));
}

void Device::destroy(ObjectId id) {
  if (host_ && id.first == ObjectType::texture) host_->forget_texture(id.second);
  if (host_ && id.first == ObjectType::buffer) host_->forget_buffer(id.second);
  bindings_->forget();
  registry_->destroy(id);
}

}  // namespace gltensor::gl
