#include "gl/glsl/tokens.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gltensor::gl::glsl {
namespace {

bool opens(const Token& token) { return token == "(" || token == "[" || token == "{"; }
bool closes(const Token& token) { return token == ")" || token == "]" || token == "}"; }

/// Characters with one kind of line ending and no continued lines, each with the line that the user wrote it on.
struct Characters {
  std::string text;
  std::vector<int> lines;

  /// Adds the first character of `rest`, and removes it there. Returns whether it ended a line.
  bool take(std::string_view& rest, int line) {
    const char c = rest.front();
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    const bool ends_line = c == '\n' || c == '\r';
    if (ends_line && text.ends_with('\\')) {
      text.pop_back();
      lines.pop_back();
    } else {
      text += ends_line ? '\n' : c;
      lines.push_back(line);
    }
    return ends_line;
  }
};

Characters substitute(std::string_view rest, const Tags& tags, std::set<std::string>& used) {
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  Characters result;
  for (int line = 1; !rest.empty();) {
    if (!rest.starts_with("$(")) {
      if (result.take(rest, line)) ++line;
      continue;
    }
    const std::size_t end = rest.find_first_of(")\r\n");
    if (end == std::string_view::npos || rest[end] != ')') fail_at(line, "\"$(\" has no closing bracket");
    const std::string_view name = rest.substr(2, end - 2);
    const auto tag = tags.find(name);
    if (tag == tags.end()) fail(ErrorCode::unknown_name, "line {}: the tag $({}) has no value", line, name);
    used.insert(tag->first);
    for (std::string_view value = tag->second; !value.empty();) result.take(value, line);
    rest.remove_prefix(end + 1);
  }
  return result;
}

std::size_t number_length(std::string_view rest) {
  const bool hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool exponent_sign = (c == '+' || c == '-') && !hexadecimal && (rest[length - 1] | 0x20) == 'e';
    if (!is_word(c) && c != '.' && !exponent_sign) break;
  }
  return length;
}

Token first_token(std::string_view rest) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return {std::string(rest.substr(0, number_length(rest))), Token::Kind::number};
  }
  if (is_word(rest[0])) {
    return {std::string(rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_word)), Token::Kind::identifier};
  }
  constexpr std::array<std::string_view, 21> kOperators{
      "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^",
      "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  for (const std::string_view symbol : kOperators) {
    if (rest.starts_with(symbol)) return {std::string(symbol)};
  }
  return {std::string(1, rest[0])};
}

Tokens scan(const Characters& source) {
  Tokens tokens;
  bool starts_line = true;
  bool follows_space = false;
  for (std::size_t at = 0; at < source.text.size();) {
    const std::string_view rest = std::string_view(source.text).substr(at);
    std::size_t blank = 0;
    if (rest.starts_with("//")) {
      blank = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) fail_at(source.lines[at], "a comment is never closed");
      blank = end + 2;
    } else if (std::string_view(" \t\v\f\n").find(rest[0]) != std::string_view::npos) {
      blank = 1;
      starts_line = starts_line || rest[0] == '\n';
    }
    if (blank > 0) {
      follows_space = true;
      at += blank;
      continue;
    }
    Token& token = tokens.emplace_back(first_token(rest));
    token.line = source.lines[at];
    token.starts_line = std::exchange(starts_line, false);
    token.follows_space = std::exchange(follows_space, false);
    at += token.text.size();
  }
  return tokens;
}

}  // namespace

Tokens tokenize(std::string_view source, const Tags& tags, std::set<std::string>& used) {
  return scan(substitute(source, tags, used));
}

Tokens generated(std::string_view code, int line) {
  return scan({std::string(code), std::vector<int>(code.size(), line)});
}

std::string print(TokenSpan tokens) {
  // A tag's value is all on one line of the user's, and not every driver takes lines of any length.
  constexpr std::size_t kLongestLine = 1000;
  std::string result;
  int line = -1;
  std::size_t line_start = 0;
  for (const Token& token : tokens) {
    if (token.line == line && result.size() - line_start < kLongestLine) {
      result += ' ';
    } else {
      const bool follows = line > 0 && token.line == line + 1;
      result += follows ? "\n" : text("\n#line {} {}\n", std::max(token.line, 1), token.line == 0 ? 1 : 0);
      line = token.line;
      line_start = result.size();
    }
    result += token.text;
  }
  return result + '\n';
}

std::size_t closing_bracket(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (opens(tokens[i])) ++depth;
    if (closes(tokens[i]) && --depth == 0) return i;
  }
  return tokens.size();
}

std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator) {
  std::vector<TokenSpan> parts;
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (opens(tokens[i])) {
      i = closing_bracket(tokens, i);
    } else if (tokens[i] == separator) {
      parts.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

}  // namespace gltensor::gl::glsl
