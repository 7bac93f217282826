#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <memory>

namespace gltensor::gl {

/// A system library opened at run time, so that gltensor links without it.
class SharedLibrary {
 public:
  /// Takes the first name that opens. Drivers do not survive being unloaded, so it stays mapped for good.
  SharedLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!handle_) handle_.reset(dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE));
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  template <class Pointer = void*>
  [[nodiscard]] Pointer find(const char* name) const {
    return handle_ ? reinterpret_cast<Pointer>(dlsym(handle_.get(), name)) : nullptr;
  }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };
  std::unique_ptr<void, Close> handle_;
};

}  // namespace gltensor::gl
