// The public view of what a context keeps for reuse.
#include "gl/public/access.h"
#include "gltensor/runtime/plan.h"
#include "runtime/kernel_cache.h"
#include "runtime/texture_pool.h"

namespace gltensor {

CacheUsage cache_usage(GLContext& context) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  return {device.service<runtime::KernelCache>().size(), device.service<runtime::TexturePool>().idle_bytes(),
          device.service<gl::PixelBuffers>().idle_bytes()};
}

void release_caches(GLContext& context) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  device.service<runtime::KernelCache>().release();
  device.service<runtime::TexturePool>().release();
  device.service<gl::PixelBuffers>().release();
}

}  // namespace gltensor
