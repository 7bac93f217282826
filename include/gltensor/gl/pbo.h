#pragma once

#include <functional>
#include <memory>

#include "gltensor/gl/context.h"
#include "gltensor/gl/texel_view.h"

namespace gltensor {

class GLTexture;

/// A pixel buffer that holds one read in flight. Its memory comes from the context's pool, and goes back there.
/// Move-only. It does not need the texture to outlive it.
class GLPBO {
 public:
  explicit GLPBO(GLContext& context);
  GLPBO(GLPBO&& other) noexcept;
  GLPBO& operator=(GLPBO&& other) noexcept;
  GLPBO(const GLPBO&) = delete;
  GLPBO& operator=(const GLPBO&) = delete;
  ~GLPBO();

  /// Starts reading `texture` and returns at once, dropping any read that was pending. Throws `wrong_context`.
  void start_read(const GLTexture& texture);
  /// Whether a read was started and not yet collected.
  [[nodiscard]] bool pending() const noexcept;
  /// Whether `collect` would not have to wait. Throws `invalid_state` if no read is pending.
  [[nodiscard]] bool ready() const;
  /// Waits for the pending read and shows it to `reader`. The read is over afterwards, also if that throws.
  /// Throws `invalid_state` if no read is pending.
  void collect(const std::function<void(const ConstTexelView&)>& reader);

 private:
  friend class GLTexture;
  explicit GLPBO(std::shared_ptr<gl::Device> device);

  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gltensor
