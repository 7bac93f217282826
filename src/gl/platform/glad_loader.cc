// GLAD's generated loader. It gets internal linkage, because a host's own GLAD would silently replace it.
#define GLAD_API_CALL [[maybe_unused]] static
#include <gles2.c>

#include "gl/platform/glad_loader.h"

namespace gltensor::gl {

GladGLES2Context load_table(const GLLoader& loader) {
  GladGLES2Context table{};
  const auto load = [](void* user, const char* name) {
    return reinterpret_cast<GLADapiproc>((*static_cast<const GLLoader*>(user))(name));
  };
  // The result is ignored: GLAD also reports failure for a driver that merely has no extensions.
  gladLoadGLES2ContextUserPtr(&table, load, const_cast<GLLoader*>(&loader));
  return table;
}

}  // namespace gltensor::gl
