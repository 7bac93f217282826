// What makes a call from Python safe: among threads, after a fork, and while the interpreter exits.
#pragma once

#include <gltensor/gltensor.h>
#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <optional>

namespace gltensor::python {

namespace nb = nanobind;

/// Lets other threads run Python for as long as it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* thread_ = nullptr;
};

/// Whether this process was forked from one that had used a driver. The driver's threads and locks did not come along.
bool is_cut_off();
/// Throws `invalid_state` if so.
void check_process();

/// Shares an object whose destructor may call the driver, and so must not run in such a process.
template <class T, class... Arguments>
std::shared_ptr<T> make_guarded(Arguments&&... arguments) {
  return {new T{std::forward<Arguments>(arguments)...}, [](T* object) {
            if (!is_cut_off()) delete object;
          }};
}

class Context {
 public:
  /// Call it without the GIL.
  static std::shared_ptr<Context> open(ContextOptions options, bool adopts);

  explicit Context(GLContext context) : gl_(std::move(context)), capabilities_(gl_->capabilities()) {}

  /// Waits for its turn, and calls `work(context)` with the context current and without the GIL.
  template <class Work>
  auto call(const Work& work) {
    check_process();
    const WithoutGil released;
    const std::lock_guard turn(mutex_);
    if (!gl_) throw Error(ErrorCode::invalid_state, "the context has been closed");
    const GLContext::Scope scope(*gl_);
    return work(*gl_);
  }
  void close();

  /// For `work` alone.
  PictureConverter& pictures(GLContext& gl) { return pictures_ ? *pictures_ : pictures_.emplace(gl); }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

 private:
  std::mutex mutex_;
  std::optional<GLContext> gl_;
  std::optional<PictureConverter> pictures_;
  Capabilities capabilities_;
};

using ContextPtr = std::shared_ptr<Context>;

struct Texture {
  ContextPtr context;
  GLPlainTexture gl;
};

/// Gives Python the warnings that the library has logged. It needs the GIL.
void raise_warnings();

void bind_contexts(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_models(nb::module_& module);

}  // namespace gltensor::python
