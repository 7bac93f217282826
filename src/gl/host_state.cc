#include "gl/host_state.h"

#include <algorithm>

#include "core/integers.h"

namespace gltensor::gl {
namespace {

constexpr std::array<GLenum, 9> kSwitches{GL_BLEND,           GL_CULL_FACE,          GL_DEPTH_TEST,
                                          GL_DITHER,          GL_RASTERIZER_DISCARD, GL_SAMPLE_ALPHA_TO_COVERAGE,
                                          GL_SAMPLE_COVERAGE, GL_SCISSOR_TEST,       GL_STENCIL_TEST};

struct PixelStore {
  GLenum name;
  GLint baseline;
};
constexpr std::array<PixelStore, 10> kPixelStore{{{GL_PACK_ALIGNMENT, 1},
                                                  {GL_PACK_ROW_LENGTH, 0},
                                                  {GL_PACK_SKIP_PIXELS, 0},
                                                  {GL_PACK_SKIP_ROWS, 0},
                                                  {GL_UNPACK_ALIGNMENT, 1},
                                                  {GL_UNPACK_IMAGE_HEIGHT, 0},
                                                  {GL_UNPACK_ROW_LENGTH, 0},
                                                  {GL_UNPACK_SKIP_IMAGES, 0},
                                                  {GL_UNPACK_SKIP_PIXELS, 0},
                                                  {GL_UNPACK_SKIP_ROWS, 0}}};

struct BufferTarget {
  GLenum target;
  GLenum binding;
};
constexpr std::array<BufferTarget, 4> kBuffers{{{GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
                                                {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                                {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
                                                {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING}}};

}  // namespace

void set_baseline(const Api& gl) {
  for (const GLenum name : kSwitches) gl.Disable(name);
  for (const PixelStore& store : kPixelStore) gl.PixelStorei(store.name, store.baseline);
  gl.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

HostState::HostState(const Api& gl)
    : gl_(gl),
      program_(gl.integer(GL_CURRENT_PROGRAM)),
      vertex_array_(gl.integer(GL_VERTEX_ARRAY_BINDING)),
      draw_framebuffer_(gl.integer(GL_DRAW_FRAMEBUFFER_BINDING)),
      read_framebuffer_(gl.integer(GL_READ_FRAMEBUFFER_BINDING)),
      active_texture_(gl.integer(GL_ACTIVE_TEXTURE)),
      paused_feedback_(gl.integer(GL_TRANSFORM_FEEDBACK_ACTIVE) && !gl.integer(GL_TRANSFORM_FEEDBACK_PAUSED)) {
  for (const GLenum name : kSwitches) switches_.push_back(gl.IsEnabled(name));
  for (const PixelStore& store : kPixelStore) pixel_store_.push_back(gl.integer(store.name));
  for (const BufferTarget& buffer : kBuffers) buffers_.push_back({buffer.target, gl.integer(buffer.binding)});
  gl.GetBooleanv(GL_COLOR_WRITEMASK, color_mask_.data());
  gl.GetIntegerv(GL_VIEWPORT, viewport_.data());
  if (paused_feedback_) gl.PauseTransformFeedback();
}

HostState::~HostState() {
  for (int i = 0; i < count_of(units_); ++i) {
    gl_.ActiveTexture(GL_TEXTURE0 + i);
    gl_.BindTexture(GL_TEXTURE_2D, units_[i].plain);
    gl_.BindTexture(GL_TEXTURE_2D_ARRAY, units_[i].array);
    gl_.BindSampler(i, units_[i].sampler);
  }
  gl_.ActiveTexture(active_texture_);
  // Before the plain bindings, which these overwrite.
  for (const BufferRange& range : ranges_) {
    if (range.buffer != 0 && range.size > 0) {
      gl_.BindBufferRange(range.target, range.index, range.buffer, range.start, range.size);
    } else {
      gl_.BindBufferBase(range.target, range.index, range.buffer);
    }
  }
  for (const BufferBinding& binding : buffers_) gl_.BindBuffer(binding.target, binding.buffer);
  for (int i = 0; i < count_of(kPixelStore); ++i) gl_.PixelStorei(kPixelStore[i].name, pixel_store_[i]);
  for (int i = 0; i < count_of(kSwitches); ++i) {
    if (switches_[i]) gl_.Enable(kSwitches[i]);
  }
  gl_.ColorMask(color_mask_[0], color_mask_[1], color_mask_[2], color_mask_[3]);
  gl_.Viewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
  gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_framebuffer_);
  gl_.BindFramebuffer(GL_READ_FRAMEBUFFER, read_framebuffer_);
  gl_.BindVertexArray(vertex_array_);
  gl_.UseProgram(program_);
  if (paused_feedback_) gl_.ResumeTransformFeedback();
}

void HostState::save_texture_unit(int unit) {
  while (count_of(units_) <= unit) {
    gl_.ActiveTexture(GL_TEXTURE0 + count_of(units_));
    const auto bound = [&](GLenum binding) { return static_cast<GLuint>(gl_.integer(binding)); };
    units_.push_back({bound(GL_TEXTURE_BINDING_2D), bound(GL_TEXTURE_BINDING_2D_ARRAY), bound(GL_SAMPLER_BINDING)});
  }
}

void HostState::save_range(GLenum target, int index) {
  BufferRange range{target, static_cast<GLuint>(index), 0, 0, 0};
  const auto is_saved = [&](const BufferRange& other) { return other.target == target && other.index == range.index; };
  if (std::any_of(ranges_.begin(), ranges_.end(), is_saved)) return;
  const bool is_uniform = target == GL_UNIFORM_BUFFER;
  // An ES 3.0 context has no such binding to ask for, so it is not saved with the others.
  if (!is_uniform && buffers_.back().target != target)
    buffers_.push_back({target, gl_.integer(GL_SHADER_STORAGE_BUFFER_BINDING)});
  gl_.GetIntegeri_v(is_uniform ? GL_UNIFORM_BUFFER_BINDING : GL_SHADER_STORAGE_BUFFER_BINDING, index, &range.buffer);
  gl_.GetInteger64i_v(is_uniform ? GL_UNIFORM_BUFFER_START : GL_SHADER_STORAGE_BUFFER_START, index, &range.start);
  gl_.GetInteger64i_v(is_uniform ? GL_UNIFORM_BUFFER_SIZE : GL_SHADER_STORAGE_BUFFER_SIZE, index, &range.size);
  ranges_.push_back(range);
}

void HostState::forget_buffer(GLuint name) {
  const auto forget = [&](GLint& buffer) { buffer = static_cast<GLuint>(buffer) == name ? 0 : buffer; };
  for (BufferBinding& binding : buffers_) forget(binding.buffer);
  for (BufferRange& range : ranges_) forget(range.buffer);
}

void HostState::forget_texture(GLuint name) {
  for (TextureUnit& unit : units_) {
    if (unit.plain == name) unit.plain = 0;
    if (unit.array == name) unit.array = 0;
  }
}

}  // namespace gltensor::gl
