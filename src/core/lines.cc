#include "core/lines.h"

#include <algorithm>

#include "core/files.h"
#include "core/format.h"

namespace gltensor {

std::string_view as_text(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  refuse_lfs_pointer(bytes);
  if (bytes.find('\0') != std::string_view::npos)
    fail(ErrorCode::bad_file, "it is UTF-16 or not text; save it as UTF-8");
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  return bytes;
}

void for_each_line(std::string_view bytes, const std::function<void(std::string_view line)>& visit) {
  constexpr std::string_view kBlanks = " \t";
  bytes = as_text(bytes);
  while (!bytes.empty()) {
    std::string_view line = bytes.substr(0, bytes.find_first_of("\r\n"));
    bytes.remove_prefix(line.size());
    bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : std::min<std::size_t>(bytes.size(), 1));
    line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
    visit(line.substr(0, line.find_last_not_of(kBlanks) + 1));
  }
}

std::vector<std::string> lines_of(std::string_view bytes) {
  std::vector<std::string> lines;
  for_each_line(bytes, [&](std::string_view line) { lines.emplace_back(line); });
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace gltensor
