#include "gl/device/probe.h"

#include <algorithm>
#include <array>

#include "gl/device/device.h"
#include "gl/device/half_probe.h"

namespace gltensor::gl {
namespace {

bool is_renderable(Device& device, GLenum internal_format) {
  const Api& gl = device.gl();
  const Handle texture(device, ObjectType::texture);
  const Handle framebuffer(device, ObjectType::framebuffer);
  device.bind_texture(0, GL_TEXTURE_2D, texture.name(), 0);
  gl.TexStorage2D(GL_TEXTURE_2D, 1, internal_format, 4, 4);
  gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer.name());
  gl.FramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
  return gl.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

void read_limits(const Api& gl, Capabilities& found) {
  // An integer query would overflow on drivers whose blocks have no real limit.
  constexpr GLint64 kLargestUsefulBlock = 1 << 30;
  GLint64 block_size = 0;
  gl.GetInteger64v(GL_MAX_UNIFORM_BLOCK_SIZE, &block_size);
  found.max_uniform_block_size = static_cast<int>(std::min(block_size, kLargestUsefulBlock));
  found.es_minor_version = gl.es_minor_version();
  // A draw would be clipped to the viewport's limit.
  std::array<GLint, 2> viewport{};
  gl.GetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport.data());
  found.max_texture_size = std::min({gl.integer(GL_MAX_TEXTURE_SIZE), viewport[0], viewport[1]});
  found.max_array_layers = gl.integer(GL_MAX_ARRAY_TEXTURE_LAYERS);
  found.max_inputs = gl.integer(GL_MAX_TEXTURE_IMAGE_UNITS);
  found.max_outputs = std::min(gl.integer(GL_MAX_DRAW_BUFFERS), gl.integer(GL_MAX_COLOR_ATTACHMENTS));
  found.max_uniform_blocks = gl.integer(GL_MAX_FRAGMENT_UNIFORM_BLOCKS);
  found.uniform_offset_alignment = gl.integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT);
  found.max_uniform_vectors = gl.integer(GL_MAX_FRAGMENT_UNIFORM_VECTORS);
}

}  // namespace

Capabilities probe_capabilities(Device& device, Profile profile) {
  const Api& gl = device.gl();
  Capabilities found;
  found.vendor = gl.string(GL_VENDOR);
  found.renderer = gl.string(GL_RENDERER);
  found.version = gl.string(GL_VERSION);
  found.profile = profile == Profile::native && gl.is_webgl() ? Profile::webgl : profile;
  if (profile == Profile::minimal) return found;

  read_limits(gl, found);
  found.extensions = gl.extensions();

  const bool es32 = found.es_minor_version >= 2 || gl.is_desktop();  // which has all that ES 3.2 adds here
  const bool floats = es32 || found.has_extension("GL_EXT_color_buffer_float");
  const bool halves = floats || found.has_extension("GL_EXT_color_buffer_half_float");
  found.half_targets = halves && is_renderable(device, GL_RGBA16F);
  found.float_targets = floats && is_renderable(device, GL_RGBA32F);
  const HalfStores stores =
      found.half_targets && !traits_of(found).whole_halves ? probe_half_stores(device) : HalfStores{};
  found.lossy_halves = stores.loses_values;
  found.rounds_halves = stores.rounds_to_nearest;
  found.float_filtering = gl.is_desktop() || found.has_extension("GL_OES_texture_float_linear");
  found.border_clamp = (es32 && !gl.is_webgl()) || found.has_extension("GL_EXT_texture_border_clamp") ||
                       found.has_extension("GL_OES_texture_border_clamp");
  found.gpu_timers = found.has_extension("GL_EXT_disjoint_timer_query");
  found.program_binaries = !gl.is_webgl() && gl.integer(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;
  found.egl_images = gl.optional.EGLImageTargetTexture2D != nullptr;
  found.texture_barriers = gl.optional.TextureBarrier != nullptr;
  found.external_textures = found.has_extension("GL_OES_EGL_image_external_essl3");
  device.check("finding the driver's capabilities");
  return found;
}

}  // namespace gltensor::gl
