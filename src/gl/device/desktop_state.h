#pragma once

#include <array>
#include <vector>

#include "gl/platform/api.h"

namespace gltensor::gl {

/// The state that desktop GL has beyond ES's, as far as it could change a result. It is saved and made to behave as ES
/// does on construction, and put back on destruction.
class DesktopState {
 public:
  explicit DesktopState(const Api& gl);
  DesktopState(const DesktopState&) = delete;
  DesktopState& operator=(const DesktopState&) = delete;
  ~DesktopState();

 private:
  struct Setting {
    GLenum name;
    GLint value;
  };

  const Api& gl_;
  // Only those that had to change.
  std::vector<Setting> switches_;
  std::vector<Setting> pixel_store_;
  std::vector<Setting> clamps_;
  std::array<GLint, 2> polygon_modes_{};
  std::array<GLint, 2> clip_control_{};
};

}  // namespace gltensor::gl
