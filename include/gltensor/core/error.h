#pragma once

#include <stdexcept>
#include <string>

namespace gltensor {

/// The kind of a failure. The message of the `Error` names its cause.
enum class ErrorCode {
  invalid_argument,  ///< A value that the call does not take.
  unknown_name,      ///< A tag, input, uniform or block that the shader does not declare.
  type_mismatch,     ///< Data of the wrong type.
  shape_mismatch,    ///< Sizes or shapes that do not fit each other.
  unbound,           ///< An input, output or uniform block that the shader needs was not given.
  feedback_loop,     ///< A texture is both read and written, or written twice, in one run.
  limit_exceeded,    ///< A size or count is past a limit of the device or the library.
  unsupported,       ///< The device lacks something that the call needs, or the library something that a model does.
  invalid_state,     ///< The object was moved from, has nothing pending, or its context is gone.
  wrong_context,     ///< Objects of different contexts were mixed.
  wrong_thread,      ///< The context is in use on another thread, or belongs to one.
  no_context,        ///< No OpenGL ES 3.0 context could be made or found.
  bad_shader,        ///< A shader does not preprocess, compile or link.
  out_of_memory,     ///< The driver ran out of memory.
  context_lost,      ///< The driver reset the context.
  driver_error,      ///< Any other GL or EGL error.
  bad_file,          ///< A file, or a model in memory, cannot be read or breaks the rules of its format.
  not_ready,  ///< With `ContextOptions::polls_programs`: the driver is still compiling. Make the same call again later.
};

/// The only exception that gltensor throws, apart from `std::bad_alloc` and what your callbacks throw.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace gltensor
