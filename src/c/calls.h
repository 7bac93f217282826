// What every function of the C API does with its arguments and its failures.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

// The rest of the library is hidden.
#pragma GCC visibility push(default)
#include "gltensor/c/gltensor.h"
#pragma GCC visibility pop

#include "core/format.h"

namespace gltensor::c {

/// The one failure that C++ cannot have.
struct BadHandle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The status of the exception that is being handled, whose message it keeps.
glt_status note_failure() noexcept;

template <class Action>
glt_status guarded(const Action& action) noexcept {
  try {
    action();
    return GLT_OK;
  } catch (...) {
    return note_failure();
  }
}

template <class T>
T* not_null(T* pointer, const char* name) {
  if (!pointer) fail(ErrorCode::invalid_argument, "`{}` is null", name);
  return pointer;
}

/// A place for a new handle, which is null unless the call succeeds.
template <class Handle>
Handle*& cleared(Handle** place, const char* name) {
  return *not_null(place, name) = nullptr;
}

template <class T>
std::span<T> list_of(T* first, std::size_t count, const char* name) {
  return {count == 0 ? first : not_null(first, name), count};
}

inline std::span<const std::byte> bytes_of(const void* data, std::size_t count, const char* name) {
  return list_of(static_cast<const std::byte*>(data), count, name);
}

inline std::string or_empty(const char* words) { return words ? words : ""; }

/// One of the constants from 0 to `last`.
std::int32_t choice(std::int32_t value, std::int32_t last, const char* name);

/// Throws unless a struct is as long as the first release's, and is zero past `known`.
void check_struct(const void* given, std::size_t first_size, std::size_t known, const char* name);

/// A struct of any release's, or zeros for null. When one grows, `first_size` stays its first release's size.
template <class Struct>
Struct take_struct(const Struct* given, const char* name, std::size_t first_size = sizeof(Struct)) {
  Struct taken{};
  if (!given) return taken;
  check_struct(given, first_size, sizeof taken, name);
  std::memcpy(&taken, given, std::min(given->struct_size, sizeof taken));
  return taken;
}

/// Fills as much of a struct as both sides know, and zeroes the rest.
template <class Struct>
void give_struct(Struct* wanted, Struct made, const char* name, std::size_t first_size = sizeof(Struct)) {
  made.struct_size = not_null(wanted, name)->struct_size;
  check_struct(wanted, first_size, made.struct_size, name);
  std::memset(wanted, 0, made.struct_size);
  std::memcpy(wanted, &made, std::min(made.struct_size, sizeof made));
}

}  // namespace gltensor::c
