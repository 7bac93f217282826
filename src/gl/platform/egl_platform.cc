#include "gl/platform/headless.h"

namespace gltensor::gl {

std::unique_ptr<PlatformContext> own_context(Platform platform, std::optional<int> device) {
  return make_headless(platform, device);
}

std::unique_ptr<PlatformContext> current_context() {
  return std::make_unique<EglContext>(std::make_shared<const Egl>());
}

std::unique_ptr<PlatformContext> sharing_context() { return EglContext(std::make_shared<const Egl>()).make_sharing(); }

std::vector<DeviceInfo> platform_devices() {
  std::vector<DeviceInfo> found;
  for (const Egl::Device& device : Egl().devices()) found.push_back(device.info);
  return found;
}

}  // namespace gltensor::gl
