#include <charconv>
#include <cstdlib>
#include <utility>

#include "gl/device/device.h"
#include "gl/public/access.h"

namespace gltensor {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one
  return value ? value : "";
}

ContextOptions with_environment(ContextOptions options) {
  if (const std::string_view profile = environment("GLTENSOR_PROFILE"); !options.profile && !profile.empty()) {
    options.profile = profile_named(profile);
    if (!options.profile)
      fail(ErrorCode::invalid_argument, R"(GLTENSOR_PROFILE is "{}"; it must be "native", "minimal" or "webgl")",
           profile);
  }
  const bool may_choose_device = options.platform == Platform::any || options.platform == Platform::device;
  if (const std::string_view device = environment("GLTENSOR_DEVICE");
      !options.device && may_choose_device && !device.empty()) {
    const char* end = device.data() + device.size();
    const auto parsed = std::from_chars(device.data(), end, options.device.emplace());
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      fail(ErrorCode::invalid_argument, "GLTENSOR_DEVICE is \"{}\"; it must be a device's index", device);
    }
  }
  if (!options.debug) options.debug = environment("GLTENSOR_DEBUG") == "1";
  return options;
}

std::shared_ptr<gl::Device> open_on(std::unique_ptr<gl::PlatformContext> platform, const ContextOptions& options) {
  const GLLoader loader = platform->loader();
  return gl::Device::open(std::move(platform), loader, options);
}

std::shared_ptr<gl::Device> open_headless(const ContextOptions& options) {
  return open_on(gl::own_context(options.platform, options.device), options);
}

}  // namespace

GLContext::GLContext() : GLContext(ContextOptions{}) {}
GLContext::GLContext(const ContextOptions& options) : device_(open_headless(with_environment(options))) {}
GLContext::GLContext(std::shared_ptr<gl::Device> device) : device_(std::move(device)) {}
GLContext::GLContext(GLContext&& other) noexcept = default;

GLContext& GLContext::operator=(GLContext&& other) noexcept {
  GLContext taken(std::move(other));
  device_.swap(taken.device_);
  return *this;
}

GLContext::~GLContext() {
  if (device_) device_->close();
}

GLContext GLContext::adopt_current(const ContextOptions& options) {
  return GLContext(open_on(gl::current_context(), with_environment(options)));
}

GLContext GLContext::adopt_current(const GLLoader& loader, const ContextOptions& options) {
  if (!loader) fail(ErrorCode::invalid_argument, "adopt_current: the loader is empty");
  return GLContext(gl::Device::open(nullptr, loader, with_environment(options)));
}

GLContext GLContext::share_current(const ContextOptions& options) {
  return GLContext(open_on(gl::sharing_context(), with_environment(options)));
}

std::vector<DeviceInfo> GLContext::devices() { return gl::platform_devices(); }

const Capabilities& GLContext::capabilities() const { return gl::Access::device(*this)->capabilities(); }

ContextStats GLContext::stats() const {
  gl::Device& device = *gl::Access::device(*this);
  const gl::Current current(device);
  return device.stats();
}

void GLContext::finish() {
  gl::Device& device = *gl::Access::device(*this);
  const gl::Current current(device);
  device.finish();
}

void GLContext::wait_for(void* sync) {
  gl::Device& device = *gl::Access::device(*this);
  const gl::Current current(device);
  const bool is_fence = device.gl().IsSync(static_cast<GLsync>(sync));
  if (is_fence) device.gl().WaitSync(static_cast<GLsync>(sync), 0, GL_TIMEOUT_IGNORED);
  device.check("waiting for the host's fence");
  if (!is_fence) fail(ErrorCode::invalid_argument, "wait_for: that is no fence of a context that shares with this one");
}

std::vector<unsigned> GLContext::take_host_errors() {
  gl::Device& device = *gl::Access::device(*this);
  const gl::Current current(device);
  return device.take_host_errors();
}

void GLContext::move_to_this_thread() { gl::Access::device(*this)->move_to_this_thread(); }

struct GLContext::Scope::Impl : gl::Current {
  using Current::Current;
};

GLContext::Scope::Scope(GLContext& context) : impl_(std::make_unique<Impl>(*gl::Access::device(context))) {}
GLContext::Scope::~Scope() = default;

}  // namespace gltensor
