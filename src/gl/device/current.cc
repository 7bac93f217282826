// Holding a device: one thread at a time, with the host's state put aside meanwhile.
#include <algorithm>

#include "gl/device/device.h"

namespace gltensor::gl {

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
  if (api_ && depth_ == 0 && !gl().GetString.pointer(GL_VERSION) && !lost_ && !was_reset()) {
    fail(ErrorCode::no_context, "the host's context is not current on this thread");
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
    platform_.reset();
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
    if (device.platform_) {
      displaced_ = device.platform_->make_current();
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
  if (displaced_) device.platform_->restore(*displaced_);
  if (--device.depth_ == 0) device.release();
}

}  // namespace gltensor::gl
