// Messages and shader text. Only format.cc sees more of fmt than its argument packing, which keeps builds quick.
#pragma once

// In a namespace of ours, so that a host's own fmt of any version links beside it.
#define FMT_BEGIN_NAMESPACE \
  namespace gltensor {      \
  namespace fmt {
#define FMT_END_NAMESPACE \
  }                       \
  }
// fmt's own assertions print and abort.
#define FMT_ASSERT(condition, message) static_cast<void>(0)
#define FMT_USE_INT128 0
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "gltensor/core/error.h"

namespace gltensor {

std::string format_packed(fmt::string_view pattern, fmt::format_args arguments);
[[noreturn]] void fail_packed(ErrorCode code, fmt::string_view pattern, fmt::format_args arguments);

/// Our own types are formatted through their `to_string`.
template <class T>
decltype(auto) printable(const T& value) {
  if constexpr (requires { to_string(value); }) {
    return to_string(value);
  } else {
    return value;
  }
}

template <class T>
const T& as_lvalue(const T& value) {
  return value;
}

template <class... Args>
using Pattern = fmt::format_string<std::remove_cvref_t<decltype(printable(std::declval<const Args&>()))>...>;

template <class... Args>
std::string text(Pattern<Args...> pattern, const Args&... arguments) {
  return format_packed(pattern, fmt::make_format_args(as_lvalue(printable(arguments))...));
}

template <class... Args>
[[noreturn]] void fail(ErrorCode code, Pattern<Args...> pattern, const Args&... arguments) {
  fail_packed(code, pattern, fmt::make_format_args(as_lvalue(printable(arguments))...));
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string result;
  std::string_view before;
  for (const auto& item : items) {
    result += text("{}{}", before, item);
    before = separator;
  }
  return result;
}

/// Text from a file as it can stand in a message: with control characters escaped, and cut if it is long.
std::string escaped(std::string_view name);
inline std::string in_quotes(std::string_view name) { return '"' + escaped(name) + '"'; }

/// Runs `action`, and puts `subject` in front of the message of any `Error` that it throws.
template <class Action>
decltype(auto) blame(std::string_view subject, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", subject, error.what());
  }
}

}  // namespace gltensor
