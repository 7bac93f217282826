#pragma once

#include <array>
#include <vector>

#include "gl/api.h"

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
  void save_texture_unit(int unit);
  /// `target` is that of uniform or of shader storage buffers.
  void save_range(GLenum target, int index);
  /// Binding a deleted name again would make a new object of it.
  void forget_texture(GLuint name);
  void forget_buffer(GLuint name);

 private:
  struct TextureUnit {
    GLuint plain;
    GLuint array;
    GLuint sampler;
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

  const Api& gl_;
  std::vector<bool> switches_;
  std::vector<GLint> pixel_store_;
  std::vector<BufferBinding> buffers_;
  std::vector<TextureUnit> units_;
  std::vector<BufferRange> ranges_;
  std::array<GLboolean, 4> color_mask_{};
  std::array<GLint, 4> viewport_{};
  GLint program_;
  GLint vertex_array_;
  GLint draw_framebuffer_;
  GLint read_framebuffer_;
  GLint active_texture_;
  bool paused_feedback_;
};

}  // namespace gltensor::gl
