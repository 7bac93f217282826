// All that the library needs of a platform. egl_platform.cc or webgl_platform.cc defines these.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "gltensor/gl/context.h"

namespace gltensor::gl {

/// A context that is ours or the host's, and the switching to and from it.
class PlatformContext {
 public:
  /// What was current on a thread, in the platform's own terms.
  struct Displaced {
    unsigned api = 0;
    std::array<void*, 4> handles{};
  };

  PlatformContext() = default;
  PlatformContext(const PlatformContext&) = delete;
  PlatformContext& operator=(const PlatformContext&) = delete;
  virtual ~PlatformContext() = default;

  /// Returns nothing if the context was current already.
  [[nodiscard]] virtual std::optional<Displaced> make_current() const = 0;
  virtual void restore(const Displaced& displaced) const noexcept = 0;
  [[nodiscard]] virtual GLLoader loader() const = 0;
  /// Whether it is the host's, or shares objects with one that is.
  [[nodiscard]] virtual bool has_host() const = 0;
};

// Each of these throws `no_context`.
std::unique_ptr<PlatformContext> own_context(Platform platform, std::optional<int> device);
std::unique_ptr<PlatformContext> current_context();
/// One of our own that shares objects with the current one.
std::unique_ptr<PlatformContext> sharing_context();
std::vector<DeviceInfo> platform_devices();

}  // namespace gltensor::gl
