#pragma once

#include <glad/gles2.h>

#include "gltensor/gl/context.h"

namespace gltensor::gl {

/// Loads what the current context's version has, and leaves the rest null.
GladGLES2Context load_table(const GLLoader& loader);

}  // namespace gltensor::gl
