// A handle is a number in a table, and no address. So a wrong one is found out, and is never followed.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <thread>

#include "c/calls.h"
#include "gltensor/runtime/pictures.h"

namespace gltensor::c {

/// Stands for a kind of object by its address.
struct HandleKind {
  const char* name;
};

void* add_handle(std::shared_ptr<void> object, const HandleKind& kind);
/// Throws `BadHandle`. The result keeps the object alive, whatever another thread destroys.
std::shared_ptr<void> find_handle(const void* handle, const HandleKind& kind, bool removes);

template <class Object>
typename Object::Handle* publish(std::shared_ptr<Object> object) {
  return static_cast<typename Object::Handle*>(add_handle(std::move(object), Object::kKind));
}

template <class Object>
std::shared_ptr<Object> find(const typename Object::Handle* handle) {
  return std::static_pointer_cast<Object>(find_handle(handle, Object::kKind, false));
}

template <class Object>
glt_status destroy(const typename Object::Handle* handle) {
  return guarded([&] { handle ? find_handle(handle, Object::kKind, true) : nullptr; });
}

/// One call's use of what the C++ API would leave to its caller to guard. Throws `wrong_thread`.
class Turn {
 public:
  Turn(std::atomic<bool>& is_taken, const char* what) : is_taken_(is_taken) {
    if (is_taken.exchange(true)) fail(ErrorCode::wrong_thread, "the {} is in use on another thread", what);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { is_taken_ = false; }

 private:
  std::atomic<bool>& is_taken_;
};

struct ContextObject {
  using Handle = glt_context;
  static constexpr HandleKind kKind{"context"};

  explicit ContextObject(GLContext context) : gl(std::move(context)) {}

  GLContext gl;
  /// Made when it is first needed, so that a program with no use for it does not link the compiler.
  std::shared_ptr<PictureConverter> pictures{};
  std::list<GLContext::Scope> scopes{};  ///< The latest first.
  std::atomic<std::thread::id> scope_thread{};
};

struct TextureObject {
  using Handle = glt_texture;
  static constexpr HandleKind kKind{"texture"};

  std::unique_ptr<GLTexture> gl;
  std::weak_ptr<ContextObject> context;
  bool is_external = false;
  std::optional<GLPBO> read{};
};

}  // namespace gltensor::c
