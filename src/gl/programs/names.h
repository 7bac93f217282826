// Names as users give them, and the lists of known ones that messages show.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "core/format.h"

namespace gltensor::gl {

struct ElementName {
  std::string_view array;
  std::optional<int> index;
};

/// "frames[1]" as "frames" and 1. Anything else is a name with no index.
inline ElementName parse_element(std::string_view name) {
  const std::size_t open = name.rfind('[');
  if (open == std::string_view::npos || !name.ends_with(']')) return {name, std::nullopt};
  int index = 0;
  const auto parsed = std::from_chars(name.data() + open + 1, &name.back(), index);
  if (parsed.ec != std::errc() || parsed.ptr != &name.back() || index < 0) return {name, std::nullopt};
  return {name.substr(0, open), index};
}

/// `items` have a `name`.
template <class Items>
[[noreturn]] void fail_unknown(std::string_view kind, std::string_view name, const Items& items) {
  std::string known;
  for (const auto& item : items) known += text("{}\"{}\"", known.empty() ? "" : ", ", item.name);
  fail(ErrorCode::unknown_name, "there is no {} \"{}\"; the shader declares {}", kind, name,
       known.empty() ? "none" : known);
}

template <class Items>
std::size_t index_named(std::string_view kind, std::string_view name, const Items& items) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
  if (found == items.end()) fail_unknown(kind, name, items);
  return found - items.begin();
}

}  // namespace gltensor::gl
