#include "gl/device/desktop_state.h"

namespace gltensor::gl {
namespace {

// ES's headers lack these.
enum DesktopName : GLenum {
  kPolygonMode = 0x0B40,
  kPolygonSmooth = 0x0B41,
  kPolygonStipple = 0x0B42,
  kAlphaTest = 0x0BC0,
  kColorLogicOp = 0x0BF2,
  kUnpackSwapBytes = 0x0CF0,
  kPackSwapBytes = 0x0D00,
  kFill = 0x1B02,
  kClipDistance0 = 0x3000,
  kClampFragmentColor = 0x891B,
  kClampReadColor = 0x891C,
  kFixedOnly = 0x891D,
  kLowerLeft = 0x8CA1,
  kFramebufferSrgb = 0x8DB9,
  kContextProfileMask = 0x9126,
  kClipOrigin = 0x935C,
  kClipDepthMode = 0x935D,
  kNegativeOneToOne = 0x935E,
};

void set_switch(const Api& gl, GLenum name, GLint on) { on ? gl.Enable(name) : gl.Disable(name); }

}  // namespace

DesktopState::DesktopState(const Api& gl) : gl_(gl) {
  constexpr GLint kCompatibilityProfile = 2;
  constexpr GLenum kClipDistances = 8;
  const bool has_legacy = (gl.integer(kContextProfileMask) & kCompatibilityProfile) != 0;
  const auto change = [&](std::vector<Setting>& saved, GLenum name, GLint wanted, const auto& set) {
    const GLint value = gl.integer(name);
    if (value == wanted) return;
    saved.push_back({name, value});
    set(name, wanted);
  };
  const auto turn = [&](GLenum name, bool on) {
    change(switches_, name, on, [&](GLenum which, GLint value) { set_switch(gl, which, value); });
  };
  turn(kFramebufferSrgb, true);
  turn(kPolygonSmooth, false);
  turn(kColorLogicOp, false);
  for (GLenum i = 0; i < kClipDistances; ++i) turn(kClipDistance0 + i, false);
  change(pixel_store_, kPackSwapBytes, GL_FALSE, gl.PixelStorei);
  change(pixel_store_, kUnpackSwapBytes, GL_FALSE, gl.PixelStorei);
  change(clamps_, kClampReadColor, kFixedOnly, gl.optional.ClampColor);
  if (has_legacy) {
    turn(kPolygonStipple, false);
    turn(kAlphaTest, false);
    change(clamps_, kClampFragmentColor, kFixedOnly, gl.optional.ClampColor);
  }
  // A core profile has one mode for both faces, and may give only that.
  gl.GetIntegerv(kPolygonMode, polygon_modes_.data());
  if (!has_legacy) polygon_modes_[1] = polygon_modes_[0];
  gl.optional.PolygonMode(GL_FRONT_AND_BACK, kFill);
  if (!gl.optional.ClipControl) return;
  clip_control_ = {gl.integer(kClipOrigin), gl.integer(kClipDepthMode)};
  gl.optional.ClipControl(kLowerLeft, kNegativeOneToOne);
}

DesktopState::~DesktopState() {
  for (const Setting& saved : switches_) set_switch(gl_, saved.name, saved.value);
  for (const Setting& saved : pixel_store_) gl_.PixelStorei(saved.name, saved.value);
  for (const Setting& saved : clamps_) gl_.optional.ClampColor(saved.name, saved.value);
  gl_.optional.PolygonMode(GL_FRONT_AND_BACK, polygon_modes_[0]);
  if (polygon_modes_[1] != polygon_modes_[0]) gl_.optional.PolygonMode(GL_BACK, polygon_modes_[1]);
  if (gl_.optional.ClipControl) gl_.optional.ClipControl(clip_control_[0], clip_control_[1]);
}

}  // namespace gltensor::gl
