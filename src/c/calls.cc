#include "c/calls.h"

#include <array>
#include <new>

namespace gltensor::c {
namespace {

// Fixed, so that there is room for it when there is no memory.
thread_local std::array<char, 8192> last_error;

glt_status noted(glt_status status, std::string_view message) {
  std::size_t length = std::min(message.size(), last_error.size() - 1);
  while (length < message.size() && length > 0 && (message[length] & 0xc0) == 0x80) --length;  // whole letters only
  last_error[message.copy(last_error.data(), length)] = '\0';
  return status;
}

constexpr glt_status status_of(ErrorCode code) { return static_cast<glt_status>(code) + 1; }
static_assert(status_of(ErrorCode::invalid_argument) == GLT_INVALID_ARGUMENT &&
              status_of(ErrorCode::invalid_state) == GLT_INVALID_STATE &&
              status_of(ErrorCode::bad_file) == GLT_BAD_FILE);

}  // namespace

glt_status note_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return noted(status_of(error.code()), error.what());
  } catch (const BadHandle& error) {
    return noted(GLT_BAD_HANDLE, error.what());
  } catch (const std::bad_alloc&) {
    return noted(GLT_OUT_OF_MEMORY, "the host has not enough memory");
  } catch (const std::length_error&) {
    return noted(GLT_LIMIT_EXCEEDED, "a count is past what the host can hold");
  } catch (const std::exception& error) {
    return noted(GLT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return noted(GLT_INTERNAL_ERROR, "a callback threw an exception");
  }
}

std::int32_t choice(std::int32_t value, std::int32_t last, const char* name) {
  if (value < 0 || value > last)
    fail(ErrorCode::invalid_argument, "`{}` is {}; it must be from 0 to {}", name, value, last);
  return value;
}

void check_struct(const void* given, std::size_t first_size, std::size_t known, const char* name) {
  // A larger one is a size that was never set.
  constexpr std::size_t kLargest = 4096;
  const std::size_t size = *static_cast<const std::size_t*>(given);
  if (size < first_size || size > kLargest)
    fail(ErrorCode::invalid_argument, "`{}.struct_size` is {}; set it to the struct's own size", name, size);
  const std::string_view bytes(static_cast<const char*>(given), size);
  if (bytes.find_first_not_of('\0', known) != std::string_view::npos)
    fail(ErrorCode::unsupported, "`{}` sets a field that is newer than this gltensor, {}", name, GLTENSOR_VERSION);
}

}  // namespace gltensor::c

const char* glt_last_error() { return gltensor::c::last_error.data(); }

const char* glt_status_name(glt_status status) {
  if (status == GLT_BAD_HANDLE) return "bad_handle";
  if (status == GLT_INTERNAL_ERROR) return "internal_error";
  // clang-format off
  static constexpr std::array kNames{
      "ok", "invalid_argument", "unknown_name", "type_mismatch", "shape_mismatch", "unbound", "feedback_loop",
      "limit_exceeded", "unsupported", "invalid_state", "wrong_context", "wrong_thread", "no_context", "bad_shader",
      "out_of_memory", "context_lost", "driver_error", "bad_file", "not_ready"};
  // clang-format on
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "unknown";
}

const char* glt_version() { return GLTENSOR_VERSION; }
