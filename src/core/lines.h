#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gltensor {

/// UTF-8 text without its byte order mark. Throws `bad_file` for anything else.
std::string_view as_text(std::string_view bytes);

/// Visits each line of UTF-8 text without the blanks around it, whatever ends its lines and with or without a byte
/// order mark. Throws `bad_file` for UTF-16 and for what is not text.
void for_each_line(std::string_view bytes, const std::function<void(std::string_view line)>& visit);

/// Those lines, up to the last that is not blank.
std::vector<std::string> lines_of(std::string_view bytes);

}  // namespace gltensor
