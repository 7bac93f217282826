// The bindings that draws change. While a `Batch` lives, no call is made that would leave one as it is.
#pragma once

#include <array>
#include <optional>

#include "gl/platform/api.h"

namespace gltensor::gl {

class Bindings {
 public:
  /// A stretch in which no code of the host's runs, so that nothing else can change them.
  class Batch {
   public:
    explicit Batch(Bindings& bindings) : bindings_(bindings) { bindings_.known_ = Known{}; }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { bindings_.known_.reset(); }

   private:
    Bindings& bindings_;
  };

  explicit Bindings(const Api& gl) : gl_(gl) {}

  void use_program(GLuint program);
  void bind_vertex_array(GLuint array);
  void bind_draw_framebuffer(GLuint framebuffer);
  /// The unit is the active one afterwards, unless it had the texture and `activates` is off.
  void bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler, bool activates);
  /// After a change that was made in some other way.
  void forget() {
    if (known_) known_ = Known{};
  }

 private:
  using Name = std::optional<GLuint>;
  struct Unit {
    Name texture;
    Name sampler;
  };
  struct Known {
    Name program{};
    Name vertex_array{};
    Name framebuffer{};
    Name active_unit{};
    std::array<Unit, 16> units{};  // as many as a kernel may read
  };

  /// Notes the value, and says whether GL has to be told.
  bool changes(Name Known::*binding, GLuint value);

  const Api& gl_;
  std::optional<Known> known_;
};

}  // namespace gltensor::gl
