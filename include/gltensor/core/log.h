#pragma once

#include <functional>
#include <string_view>

namespace gltensor {

enum class LogLevel { debug, info, warning, error };

/// Receives the library's messages on the thread that made the call. The text is valid only during the callback.
/// It must not call gltensor. What it throws is dropped, since destructors log too.
using LogCallback = std::function<void(LogLevel, std::string_view)>;

}  // namespace gltensor
