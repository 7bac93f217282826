#include "gl/platform/headless.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::gl {
namespace {

struct Display {
  EGLDisplay handle = EGL_NO_DISPLAY;
  std::shared_ptr<void> native{};
};

struct Candidate {
  std::string name;
  std::function<Display()> open;
};

EGLDisplay platform_display(const Egl& egl, EGLenum platform, std::initializer_list<const char*> extensions,
                            void* native) {
  const auto offered = [&](const char* name) { return egl.has_extension(EGL_NO_DISPLAY, name); };
  if (!offered("EGL_EXT_platform_base") || std::none_of(extensions.begin(), extensions.end(), offered)) {
    fail(ErrorCode::no_context, "EGL has no {}", *extensions.begin());
  }
  return egl.GetPlatformDisplayEXT(platform, native, nullptr);
}

/// A GBM device on a DRM render node. Its display is ours alone, so that one is terminated.
class GbmDisplay {
 public:
  GbmDisplay(std::shared_ptr<const Egl> egl, const std::string& node)
      : egl_(std::move(egl)), file_(open(node.c_str(), O_RDWR | O_CLOEXEC)) {}
  GbmDisplay(const GbmDisplay&) = delete;
  GbmDisplay& operator=(const GbmDisplay&) = delete;
  ~GbmDisplay() {
    if (display_ != EGL_NO_DISPLAY) egl_->Terminate(display_);
    if (device_) library_.find<void (*)(void*)>("gbm_device_destroy")(device_);
    if (file_ >= 0) close(file_);
  }

  EGLDisplay connect() {
    if (file_ < 0) fail(ErrorCode::no_context, "the node cannot be opened; is this user in the \"render\" group?");
    const auto create = library_.find<void* (*)(int)>("gbm_create_device");
    if (!create) fail(ErrorCode::no_context, "libgbm.so.1 cannot be opened");
    device_ = create(file_);
    if (!device_) fail(ErrorCode::no_context, "gbm_create_device failed");
    display_ =
        platform_display(*egl_, EGL_PLATFORM_GBM_KHR, {"EGL_KHR_platform_gbm", "EGL_MESA_platform_gbm"}, device_);
    return display_;
  }

 private:
  std::shared_ptr<const Egl> egl_;
  SharedLibrary library_{"libgbm.so.1"};
  int file_;
  void* device_ = nullptr;
  EGLDisplay display_ = EGL_NO_DISPLAY;
};

Candidate absent(const char* name, const char* reason) {
  return {name, [reason]() -> Display { fail(ErrorCode::no_context, "{}", reason); }};
}

void add_devices(std::vector<Candidate>& candidates, const Egl& egl, std::optional<int> chosen) {
  std::vector<Egl::Device> devices = egl.devices();
  if (chosen && (*chosen < 0 || *chosen >= count_of(devices))) {
    std::string known;
    for (const Egl::Device& device : devices) known += text("\n  device {}: {}", device.info.index, device.info.name);
    fail(ErrorCode::no_context, "there is no EGL device {}; there are {}{}", *chosen, devices.size(), known);
  }
  if (devices.empty()) candidates.push_back(absent("device platform", "EGL lists no devices"));
  std::stable_partition(devices.begin(), devices.end(), [](const Egl::Device& d) { return !d.info.software; });
  for (const Egl::Device& device : devices) {
    if (chosen && device.info.index != *chosen) continue;
    candidates.push_back(
        {text("device {} ({})", device.info.index, device.info.name), [&egl, device] {
           return Display{platform_display(egl, EGL_PLATFORM_DEVICE_EXT, {"EGL_EXT_platform_device"}, device.handle)};
         }});
  }
}

void add_render_nodes(std::vector<Candidate>& candidates, const std::shared_ptr<const Egl>& egl) {
  constexpr int kFirstNode = 128;
  constexpr int kNodes = 64;
  const std::size_t before = candidates.size();
  for (int number = kFirstNode; number < kFirstNode + kNodes; ++number) {
    const std::string node = text("/dev/dri/renderD{}", number);
    if (access(node.c_str(), F_OK) != 0) continue;
    candidates.push_back({"GBM on " + node, [egl, node] {
                            const auto gbm = std::make_shared<GbmDisplay>(egl, node);
                            return Display{gbm->connect(), gbm};
                          }});
  }
  if (candidates.size() == before) candidates.push_back(absent("GBM platform", "/dev/dri has no render node"));
}

std::vector<Candidate> candidates_for(const std::shared_ptr<const Egl>& egl, Platform platform,
                                      std::optional<int> device) {
  if (device && platform != Platform::any && platform != Platform::device) {
    fail(ErrorCode::invalid_argument, "a device can be chosen on the device platform only");
  }
  const auto wanted = [&](Platform one) { return platform == one || (platform == Platform::any && !device); };
  std::vector<Candidate> candidates;
  if (device || wanted(Platform::device)) add_devices(candidates, *egl, device);
  if (wanted(Platform::surfaceless)) {
    candidates.push_back({"surfaceless platform", [egl] {
                            return Display{platform_display(*egl, EGL_PLATFORM_SURFACELESS_MESA,
                                                            {"EGL_MESA_platform_surfaceless"}, nullptr)};
                          }});
  }
  if (wanted(Platform::gbm)) add_render_nodes(candidates, egl);
  if (wanted(Platform::default_display)) {
    candidates.push_back({"default display", [egl] { return Display{egl->GetDisplay(EGL_DEFAULT_DISPLAY)}; }});
  }
  return candidates;
}

}  // namespace

std::unique_ptr<EglContext> make_headless(Platform platform, std::optional<int> device) {
  const auto egl = std::make_shared<const Egl>();
  std::string tried;
  for (const Candidate& candidate : candidates_for(egl, platform, device)) {
    try {
      Display display = candidate.open();
      return std::make_unique<EglContext>(egl, display.handle, std::move(display.native));
    } catch (const Error& error) {
      tried += text("\n  {}: {}", candidate.name, error.what());
    }
  }
  fail(ErrorCode::no_context,
       "no OpenGL ES 3.0 context could be made. Tried:{}\nInstall your GPU's EGL driver; on Debian or Ubuntu, "
       "`apt install libegl1 libegl-mesa0 libgl1-mesa-dri` gives Mesa, which also works with no GPU",
       tried);
}

}  // namespace gltensor::gl
