#include "gl/device/bindings.h"

#include <utility>

#include "core/integers.h"

namespace gltensor::gl {

bool Bindings::changes(Name Known::*binding, GLuint value) {
  return !known_ || std::exchange((*known_).*binding, value) != value;
}

void Bindings::use_program(GLuint program) {
  const bool is_known = known_ && known_->program;
  if (!changes(&Known::program, program)) return;
  // Asking is far cheaper than switching, which NVIDIA's driver does even to the program that it has.
  if (is_known || gl_.is_webgl() || static_cast<GLuint>(gl_.integer(GL_CURRENT_PROGRAM)) != program)
    gl_.UseProgram(program);
}

void Bindings::bind_vertex_array(GLuint array) {
  if (changes(&Known::vertex_array, array)) gl_.BindVertexArray(array);
}

void Bindings::bind_draw_framebuffer(GLuint framebuffer) {
  if (changes(&Known::framebuffer, framebuffer)) gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
}

void Bindings::bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler, bool activates) {
  Unit unknown;
  Unit& has = known_ && unit < count_of(known_->units) ? known_->units[unit] : unknown;
  // No texture has two targets, but each target has a texture 0.
  const bool is_new = std::exchange(has.texture, texture) != texture || texture == 0;
  if ((is_new || activates) && changes(&Known::active_unit, unit)) gl_.ActiveTexture(GL_TEXTURE0 + unit);
  if (is_new) gl_.BindTexture(target, texture);
  if (std::exchange(has.sampler, sampler) != sampler) gl_.BindSampler(unit, sampler);
}

}  // namespace gltensor::gl
