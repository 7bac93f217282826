#include "gl/device.h"

#include <algorithm>
#include <utility>

#include "gl/probe.h"

namespace gltensor::gl {
namespace {

bool was_reset(const Api& gl) {
  return gl.optional.GetGraphicsResetStatus && gl.optional.GetGraphicsResetStatus() != GL_NO_ERROR;
}

}  // namespace

Device::Device(std::unique_ptr<EglContext> egl, const ContextOptions& options)
    : egl_(std::move(egl)),
      hosted_(!egl_ || egl_->has_host()),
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
  device->cache_.emplace(options.cache_folder, device->capabilities_, device->log_);
  if (const auto allow = device->gl().optional.MaxShaderCompilerThreads; allow && options.parallel_compile)
    allow(UINT32_MAX);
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
  report(fault.error, text("while {}{}", doing, fault.function ? text(", from {}", fault.function) : std::string()));
}

bool Device::was_refused(std::string_view doing) {
  const GLenum error = gl().take_error().error;
  if (error == GL_OUT_OF_MEMORY || error == GL_CONTEXT_LOST_KHR) report(error, text("while {}", doing));
  return error != GL_NO_ERROR;
}

void Device::check_after_wait(std::string_view doing) {
  check(doing);
  if (was_reset(gl())) report(GL_CONTEXT_LOST_KHR, text("while {}", doing));
}

void Device::report(GLenum error, const std::string& when) {
  // A reset may show first as any error at all.
  lost_ = lost_ || error == GL_CONTEXT_LOST_KHR || was_reset(gl());
  const std::string message = text("{} {}", error_name(lost_ ? GL_CONTEXT_LOST_KHR : error), when);
  log_(LogLevel::error, "{}", message);
  if (lost_) throw Error(ErrorCode::context_lost, message);
  short_of_memory_ = error == GL_OUT_OF_MEMORY;
  throw Error(short_of_memory_ ? ErrorCode::out_of_memory : ErrorCode::driver_error, message);
}

void Device::release_caches() noexcept {
  for (const auto& release : releases_) release();
}

void Device::finish() {
  gl().Finish();
  check_after_wait("waiting for the GPU");
}

void Device::move_to_this_thread() {
  if (user_.load() == std::this_thread::get_id()) return;
  claim(false);
  home_ = std::this_thread::get_id();
  release();
}

void Device::check_thread() const {
  if (home_.load() != std::this_thread::get_id()) {
    fail(ErrorCode::wrong_thread,
         "the context was adopted on another thread; make it current here, and call move_to_this_thread");
  }
  // A lost context may give no strings either, but it tells of its reset.
  if (api_ && depth_ == 0 && !gl().GetString.pointer(GL_VERSION) && !lost_ && !was_reset(gl())) {
    fail(ErrorCode::no_context, "the host's context is not current on this thread");
  }
}

void Device::take_over(GLuint texture) {
  if (!host_ || host_->has_parameters(texture)) return;
  bind_texture(0, GL_TEXTURE_2D, texture, 0);
  host_->reset_parameters(texture);
}

void Device::bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler) {
  if (host_) host_->save_texture_unit(unit, target);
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
  std::vector<GLenum> pending;
  gl().drain_errors(pending);
  for (const GLenum error : pending) {
    lost_ = lost_ || error == GL_CONTEXT_LOST_KHR;
    if (lost_) continue;
    log_(LogLevel::warning, "the host left {} pending; take_host_errors() has it now", error_name(error));
    if (std::count(host_errors_.begin(), host_errors_.end(), error) == 0) host_errors_.push_back(error);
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
    releases_.clear();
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

Current::Current(Device& device, Purpose purpose) : device_(device.shared_from_this()), purpose_(purpose) {
  if (device.user_.load() != std::this_thread::get_id()) device.claim(purpose == Purpose::tidying);
  try {
    if (device.egl_) {
      displaced_ = device.egl_->make_current();
    } else {
      device.check_thread();
    }
  } catch (...) {
    if (device.depth_ == 0) device.release();
    throw;
  }
  try {
    if (++device.depth_ == 1 && device.api_) device.begin();
    if (purpose == Purpose::tidying) return;
    device.short_of_memory_ = false;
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
  // By now, what the failed call had made has gone back to the caches.
  if (purpose_ == Purpose::work && device.short_of_memory_) device.release_caches();
  if (device.depth_ == 1 && device.api_) device.end();
  if (displaced_) device.egl_->restore(*displaced_);
  if (--device.depth_ == 0) device.release();
}

}  // namespace gltensor::gl
