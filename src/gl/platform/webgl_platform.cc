// The browser. An instance of the module has one context, whose functions it imports; bindings/web/src/gl has them.
#include <cstring>

#include "core/format.h"
#include "gl/platform/api.h"
#include "gl/platform/context.h"
#include "gl/platform/hardware_buffer.h"

#define GLTENSOR_IMPORT(name, ...)                                                                        \
  extern "C" [[clang::import_module("gl"), clang::import_name(#name)]] std::remove_pointer_t<__VA_ARGS__> \
      gltensor_gl##name;
#define GLTENSOR_IMPORT_AS_GLAD(name) GLTENSOR_IMPORT(name, decltype(GladGLES2Context::name))
GLTENSOR_GL_FUNCTIONS(GLTENSOR_IMPORT_AS_GLAD)
GLTENSOR_IMPORT_AS_GLAD(GetError)
GLTENSOR_IMPORT(GetBufferSubData, decltype(gltensor::gl::OptionalFunctions::GetBufferSubData))

namespace gltensor::gl {
namespace {

void* imported_function(const char* wanted) {
#define GLTENSOR_ENTRY(name) {"gl" #name, reinterpret_cast<void*>(gltensor_gl##name)},
  static const std::initializer_list<std::pair<const char*, void*>> functions{
      GLTENSOR_GL_FUNCTIONS(GLTENSOR_ENTRY) GLTENSOR_ENTRY(GetError) GLTENSOR_ENTRY(GetBufferSubData)};
  for (const auto& [name, function] : functions) {
    if (std::strcmp(name, wanted) == 0) return function;
  }
  return nullptr;
}

class WebGlContext final : public PlatformContext {
 public:
  explicit WebGlContext(bool has_host) : has_host_(has_host) {}

  [[nodiscard]] std::optional<Displaced> make_current() const override { return std::nullopt; }
  void restore(const Displaced& /*displaced*/) const noexcept override {}
  [[nodiscard]] GLLoader loader() const override { return imported_function; }
  [[nodiscard]] bool has_host() const override { return has_host_; }

 private:
  bool has_host_;
};

[[noreturn]] void refuse_hardware_buffer() { fail(ErrorCode::unsupported, "a browser has no hardware buffers"); }

}  // namespace

std::unique_ptr<PlatformContext> own_context(Platform /*platform*/, std::optional<int> /*device*/) {
  return std::make_unique<WebGlContext>(false);
}

std::unique_ptr<PlatformContext> current_context() { return std::make_unique<WebGlContext>(true); }

std::unique_ptr<PlatformContext> sharing_context() { fail(ErrorCode::no_context, "WebGL's contexts share nothing"); }

std::vector<DeviceInfo> platform_devices() { return {}; }

HardwareBufferFacts facts_of(const AHardwareBuffer* /*buffer*/) { refuse_hardware_buffer(); }
GLTexture::Type storage_for(const HardwareBufferFacts& /*facts*/) { refuse_hardware_buffer(); }
std::shared_ptr<void> image_of(const AHardwareBuffer* /*buffer*/) { refuse_hardware_buffer(); }

}  // namespace gltensor::gl
