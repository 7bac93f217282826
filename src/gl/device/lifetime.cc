// The part of Device that frees objects, from any thread and at any time.
#include <utility>

#include "gl/device/device.h"

namespace gltensor::gl {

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

}  // namespace gltensor::gl
