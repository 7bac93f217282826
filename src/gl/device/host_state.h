#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "gl/device/desktop_state.h"

namespace gltensor::gl {

/// Puts every piece of GL state that could change a result into the form that gltensor assumes.
void set_baseline(const Api& gl);

/// The part of a host's GL state that gltensor changes: saved on construction, and put back on destruction.
class HostState {
 public:
  explicit HostState(const Api& gl);
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;
  ~HostState();

  // There are many of these bindings and most calls use few, so each is saved just before its first change.
  /// Returns whether it had to, which makes that unit the active one.
  bool save_texture_unit(int unit, GLenum target);
  /// `target` is that of uniform or of shader storage buffers.
  void save_range(GLenum target, int index);
  [[nodiscard]] bool has_parameters(GLuint texture) const { return parameters_.count(texture) != 0; }
  /// Gives the bound 2-D texture the defaults of what a sampler object cannot override.
  void reset_parameters(GLuint texture);
  /// Binding a deleted name again would make a new object of it.
  void forget_texture(GLuint name);
  void forget_buffer(GLuint name);

 private:
  struct TextureBinding {
    int unit;
    GLenum target;
    GLuint texture;
    GLuint sampler;
  };
  struct DrawBuffer {
    bool blends;
    std::array<GLint, 4> mask;
  };
  struct BufferBinding {
    GLenum target;
    GLint buffer;
  };
  struct BufferRange {
    GLenum target;
    GLuint index;
    GLint buffer;
    GLint64 start;
    GLint64 size;
  };

  void save_draw_buffers();
  void restore_draw_buffers() const;
  void restore_textures() const;

  const Api& gl_;
  std::vector<bool> switches_;
  std::vector<GLint> pixel_store_;
  std::vector<BufferBinding> buffers_;
  std::vector<TextureBinding> textures_;
  std::map<GLuint, std::vector<std::pair<GLenum, GLint>>> parameters_;  // those that were changed
  std::vector<BufferRange> ranges_;
  std::vector<DrawBuffer> draw_buffers_;  // one stands for all where they cannot differ
  std::array<GLfloat, 2> depth_range_{};
  std::array<GLint, 4> viewport_{};
  GLint program_;
  GLint vertex_array_;
  GLint draw_framebuffer_;
  GLint read_framebuffer_;
  GLint active_texture_;
  GLint front_face_;
  GLint derivative_hint_;
  bool paused_feedback_;
  std::optional<DesktopState> desktop_;
};

}  // namespace gltensor::gl
