#include "gl/device.h"

#include <utility>

#include "gl/probe.h"

namespace gltensor::gl {

Device::Device(std::unique_ptr<EglContext> egl, const ContextOptions& options)
    : egl_(std::move(egl)),
      hosted_(!egl_ || !egl_->owned()),
      debug_(options.debug.value_or(false)),
      log_(options.log, options.log_level) {}

std::shared_ptr<Device> Device::open(std::unique_ptr<EglContext> egl, const GLLoader& loader,
                                     const ContextOptions& options) {
  auto device = std::make_shared<Device>(std::move(egl), options);
  const Current current(*device);
  device->api_.emplace(loader, device->debug_);
  device->registry_.emplace(device->gl(), device->stats_);
  device->begin();
  device->capabilities_ = probe_capabilities(*device, options.profile.value_or(Profile::native));
  device->traits_ = traits_of(device->capabilities_);
  device->log_(LogLevel::info, "{}, {}{}", device->capabilities_.renderer, device->capabilities_.version,
               options.profile == Profile::minimal ? ", minimal profile" : "");
  return device;
}

void Device::close() noexcept {
  closing_ = true;
  try {
    const Current current(*this, Current::Purpose::tidying);
  } catch (const std::exception& error) {
    log_(LogLevel::warning, "the context could not be made current to free its objects: {}", error.what());
    try {
      claim(true);
      release();
    } catch (const Error&) {
      // Another thread holds it, and closes it on leaving.
    }
  }
}

void Device::check(std::string_view doing) {
  const ErrorWatch::Fault fault = gl().take_error();
  if (fault.error == GL_NO_ERROR) return;
  const std::string message = text("{} while {}{}", error_name(fault.error), doing,
                                   fault.function ? text(", from {}", fault.function) : std::string());
  log_(LogLevel::error, "{}", message);
  lost_ = fault.error == GL_CONTEXT_LOST_KHR;
  if (lost_) throw Error(ErrorCode::context_lost, message);
  throw Error(fault.error == GL_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::driver_error, message);
}

void Device::finish() {
  gl().Finish();
  check("waiting for the GPU");
}

void Device::bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler) {
  if (host_) host_->save_texture_unit(unit);
  gl().ActiveTexture(GL_TEXTURE0 + unit);
  gl().BindTexture(target, texture);
  gl().BindSampler(unit, sampler);
}

void Device::bind_range(GLenum target, int index, GLuint buffer, std::size_t offset, std::size_t size) {
  if (host_) host_->save_range(target, index);
  gl().BindBufferRange(target, index, buffer, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(size));
}

void Device::destroy(ObjectId id) {
  if (host_ && id.first == Kind::texture) host_->forget_texture(id.second);
  if (host_ && id.first == Kind::buffer) host_->forget_buffer(id.second);
  registry_->destroy(id);
}

void Device::defer(Task task) noexcept {
  try {
    {
      const std::lock_guard lock(mutex_);
      if (closed_) return;
      deferred_.push_back(std::move(task));
      if (last_user_ != std::this_thread::get_id()) return;
    }
    const Current current(*this, Current::Purpose::tidying);
    run_deferred();
  } catch (const std::exception&) {
    // The task waits for the next call that can make the context current.
  }
}

void Device::run_deferred() noexcept {
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(deferred_);
  }
  for (const Task& task : tasks) {
    try {
      task(*this);
    } catch (const std::exception& error) {
      log_(LogLevel::warning, "freeing an object failed: {}", error.what());
    }
  }
}

void Device::claim(bool tidying) {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return !tidying_; });
  if (closed_) fail(ErrorCode::invalid_state, "the object's GLContext has been destroyed");
  if (user_.load() != std::thread::id()) fail(ErrorCode::wrong_thread, "the context is in use on another thread");
  user_ = last_user_ = std::this_thread::get_id();
  tidying_ = tidying;
}

void Device::release() noexcept {
  std::vector<Task> abandoned;
  decltype(services_) services;
  const std::lock_guard lock(mutex_);
  if (closing_) {
    // These hold the device, so they would keep it alive for good. They go after the lock does.
    closed_ = true;
    abandoned.swap(deferred_);
    services.swap(services_);
    egl_.reset();
  }
  user_ = std::thread::id();
  tidying_ = false;
  released_.notify_all();
}

void Device::begin() {
  if (const GLenum pending = gl().take_error().error; pending == GL_CONTEXT_LOST_KHR) {
    lost_ = true;
  } else if (pending != GL_NO_ERROR) {
    log_(LogLevel::warning, "the host left {} pending; it was cleared", error_name(pending));
  }
  if (hosted_) host_.emplace(gl());
  set_baseline(gl());
  run_deferred();
}

void Device::end() noexcept {
  if (closing_) {
    run_deferred();
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    services_.clear();
  }
  host_.reset();
  if (closing_) registry_->destroy_all();
  // Whatever is left came from a destructor or a failed call, and must not reach the host as its own error.
  if (const ErrorWatch::Fault fault = gl().take_error(); fault.error != GL_NO_ERROR) {
    lost_ = lost_ || fault.error == GL_CONTEXT_LOST_KHR;
    log_(LogLevel::error, "{} from {}", error_name(fault.error), fault.function ? fault.function : "a GL call");
  }
}

Current::Current(Device& device, Purpose purpose) : device_(device.shared_from_this()) {
  if (device.user_.load() != std::this_thread::get_id()) device.claim(purpose == Purpose::tidying);
  try {
    if (device.egl_) displaced_ = device.egl_->make_current();
  } catch (...) {
    if (device.depth_ == 0) device.release();
    throw;
  }
  try {
    if (++device.depth_ == 1 && device.api_) device.begin();
    if (purpose == Purpose::tidying) return;
    if (device.closing_) fail(ErrorCode::invalid_state, "the object's GLContext has been destroyed");
    if (device.lost_) fail(ErrorCode::context_lost, "the GL context was lost; make a new GLContext");
  } catch (...) {
    leave();
    throw;
  }
}

Current::~Current() { leave(); }

void Current::leave() noexcept {
  Device& device = *device_;
  if (device.depth_ == 1 && device.api_) device.end();
  if (displaced_) device.egl_->restore(*displaced_);
  if (--device.depth_ == 0) device.release();
}

}  // namespace gltensor::gl
