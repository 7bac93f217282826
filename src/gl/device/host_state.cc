#include "gl/device/host_state.h"

#include <algorithm>

#include "core/integers.h"

namespace gltensor::gl {
namespace {

constexpr std::array<GLenum, 8> kSwitches{
    GL_CULL_FACE,       GL_DEPTH_TEST,   GL_DITHER,      GL_RASTERIZER_DISCARD, GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_SAMPLE_COVERAGE, GL_SCISSOR_TEST, GL_STENCIL_TEST};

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
  gl.Disable(GL_BLEND);
  gl.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  // A filter can see these, in gl_FrontFacing, dFdx and gl_FragCoord.z.
  gl.FrontFace(GL_CCW);
  gl.Hint(GL_FRAGMENT_SHADER_DERIVATIVE_HINT, GL_DONT_CARE);
  gl.DepthRangef(0, 1);
}

HostState::HostState(const Api& gl)
    : gl_(gl),
      program_(gl.integer(GL_CURRENT_PROGRAM)),
      vertex_array_(gl.integer(GL_VERTEX_ARRAY_BINDING)),
      draw_framebuffer_(gl.integer(GL_DRAW_FRAMEBUFFER_BINDING)),
      read_framebuffer_(gl.integer(GL_READ_FRAMEBUFFER_BINDING)),
      active_texture_(gl.integer(GL_ACTIVE_TEXTURE)),
      front_face_(gl.integer(GL_FRONT_FACE)),
      derivative_hint_(gl.integer(GL_FRAGMENT_SHADER_DERIVATIVE_HINT)),
      paused_feedback_(gl.integer(GL_TRANSFORM_FEEDBACK_ACTIVE) && !gl.integer(GL_TRANSFORM_FEEDBACK_PAUSED)) {
  for (const GLenum name : kSwitches) switches_.push_back(gl.IsEnabled(name));
  for (const PixelStore& store : kPixelStore) pixel_store_.push_back(gl.integer(store.name));
  for (const BufferTarget& buffer : kBuffers) buffers_.push_back({buffer.target, gl.integer(buffer.binding)});
  save_draw_buffers();
  gl.GetFloatv(GL_DEPTH_RANGE, depth_range_.data());
  gl.GetIntegerv(GL_VIEWPORT, viewport_.data());
  if (paused_feedback_) gl.PauseTransformFeedback();
  if (gl.is_desktop()) desktop_.emplace(gl);
}

HostState::~HostState() {
  restore_textures();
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
  restore_draw_buffers();
  gl_.FrontFace(front_face_);
  gl_.Hint(GL_FRAGMENT_SHADER_DERIVATIVE_HINT, derivative_hint_);
  gl_.DepthRangef(depth_range_[0], depth_range_[1]);
  gl_.Viewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
  gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_framebuffer_);
  gl_.BindFramebuffer(GL_READ_FRAMEBUFFER, read_framebuffer_);
  gl_.BindVertexArray(vertex_array_);
  gl_.UseProgram(program_);
  if (paused_feedback_) gl_.ResumeTransformFeedback();
}

void HostState::save_draw_buffers() {
  const OptionalFunctions& indexed = gl_.optional;
  draw_buffers_.resize(indexed.IsEnabledi ? std::max(gl_.integer(GL_MAX_DRAW_BUFFERS), 1) : 1);
  draw_buffers_[0].blends = gl_.IsEnabled(GL_BLEND);
  gl_.GetIntegerv(GL_COLOR_WRITEMASK, draw_buffers_[0].mask.data());
  for (GLuint i = 1; i < draw_buffers_.size(); ++i) {
    draw_buffers_[i].blends = indexed.IsEnabledi(GL_BLEND, i);
    gl_.GetIntegeri_v(GL_COLOR_WRITEMASK, i, draw_buffers_[i].mask.data());
  }
}

void HostState::restore_draw_buffers() const {
  if (draw_buffers_.size() == 1) {
    const auto& [blends, mask] = draw_buffers_[0];
    if (blends) gl_.Enable(GL_BLEND);
    return gl_.ColorMask(mask[0], mask[1], mask[2], mask[3]);
  }
  for (GLuint i = 0; i < draw_buffers_.size(); ++i) {
    const auto& [blends, mask] = draw_buffers_[i];
    if (blends) gl_.optional.Enablei(GL_BLEND, i);
    if (std::count(mask.begin(), mask.end(), 0) > 0) gl_.optional.ColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
  }
}

bool HostState::save_texture_unit(int unit, GLenum target) {
  const auto is_saved = [&](const TextureBinding& other) { return other.unit == unit && other.target == target; };
  if (std::any_of(textures_.begin(), textures_.end(), is_saved)) return false;
  const GLenum binding = target == GL_TEXTURE_2D         ? GL_TEXTURE_BINDING_2D
                         : target == GL_TEXTURE_2D_ARRAY ? GL_TEXTURE_BINDING_2D_ARRAY
                                                         : GL_TEXTURE_BINDING_EXTERNAL_OES;
  gl_.ActiveTexture(GL_TEXTURE0 + unit);
  textures_.push_back(
      {unit, target, static_cast<GLuint>(gl_.integer(binding)), static_cast<GLuint>(gl_.integer(GL_SAMPLER_BINDING))});
  return true;
}

void HostState::reset_parameters(GLuint texture) {
  constexpr std::array<std::pair<GLenum, GLint>, 5> kDefaults{{{GL_TEXTURE_SWIZZLE_R, GL_RED},
                                                               {GL_TEXTURE_SWIZZLE_G, GL_GREEN},
                                                               {GL_TEXTURE_SWIZZLE_B, GL_BLUE},
                                                               {GL_TEXTURE_SWIZZLE_A, GL_ALPHA},
                                                               {GL_TEXTURE_BASE_LEVEL, 0}}};
  auto& changed = parameters_[texture];
  for (const auto& [name, baseline] : kDefaults) {
    if (gl_.is_webgl() && name != GL_TEXTURE_BASE_LEVEL) continue;
    GLint value = baseline;
    gl_.GetTexParameteriv(GL_TEXTURE_2D, name, &value);
    if (value == baseline) continue;
    changed.emplace_back(name, value);
    gl_.TexParameteri(GL_TEXTURE_2D, name, baseline);
  }
}

void HostState::restore_textures() const {
  for (const auto& [texture, changed] : parameters_) {
    if (changed.empty() || !gl_.IsTexture(texture)) continue;
    gl_.ActiveTexture(GL_TEXTURE0);
    gl_.BindTexture(GL_TEXTURE_2D, texture);
    for (const auto& [name, value] : changed) gl_.TexParameteri(GL_TEXTURE_2D, name, value);
  }
  // Backwards, since only the first binding saved for a unit has the host's sampler.
  for (auto saved = textures_.rbegin(); saved != textures_.rend(); ++saved) {
    gl_.ActiveTexture(GL_TEXTURE0 + saved->unit);
    gl_.BindTexture(saved->target, saved->texture);
    gl_.BindSampler(saved->unit, saved->sampler);
  }
  gl_.ActiveTexture(active_texture_);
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
  for (TextureBinding& saved : textures_) saved.texture = saved.texture == name ? 0 : saved.texture;
  parameters_.erase(name);
}

}  // namespace gltensor::gl
