#define FMT_HEADER_ONLY
// Nothing here is formatted by a locale, or is that wide.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#define FMT_USE_LONG_DOUBLE 0
#include "core/format.h"

#include <fmt/format.h>

namespace gltensor {

std::string format_packed(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

void fail_packed(ErrorCode code, fmt::string_view pattern, fmt::format_args arguments) {
  throw Error(code, format_packed(pattern, arguments));
}

std::string escaped(std::string_view name) {
  constexpr std::size_t kLongest = 200;
  std::string result;
  for (const char letter : name.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(letter);
    result += byte < ' ' || byte == 0x7f ? text("\\x{:02x}", byte) : std::string(1, letter);
  }
  return name.size() > kLongest ? result + "..." : result;
}

}  // namespace gltensor
