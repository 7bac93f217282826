#pragma once

#include <memory>
#include <optional>

#include "gl/platform/egl_context.h"

namespace gltensor::gl {

/// A context on the first display that gives one without a display server.
/// Throws `no_context`, with all that was tried.
std::unique_ptr<EglContext> make_headless(Platform platform, std::optional<int> device);

}  // namespace gltensor::gl
