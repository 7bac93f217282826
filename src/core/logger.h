#pragma once

#include <utility>

#include "core/format.h"
#include "gltensor/core/log.h"

namespace gltensor {

/// Sends the messages at or above a level to the user's callback.
class Logger {
 public:
  Logger(LogCallback callback, LogLevel threshold) : callback_(std::move(callback)), threshold_(threshold) {}

  template <class... Args>
  void operator()(LogLevel level, Pattern<Args...> pattern, const Args&... arguments) const noexcept {
    if (!callback_ || level < threshold_) return;
    try {
      callback_(level, text<Args...>(pattern, arguments...));
    } catch (...) {
      // Destructors log too, and there is nowhere else to report a failure to log.
    }
  }

 private:
  LogCallback callback_;
  LogLevel threshold_;
};

}  // namespace gltensor
