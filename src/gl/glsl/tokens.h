// Shader text to tokens and back. Each token keeps its line in the user's source, so the driver's log does too.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"
#include "gltensor/gl/filter.h"

namespace gltensor::gl::glsl {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_word(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

struct Token {
  enum class Kind { identifier, number, symbol };

  std::string text;
  Kind kind = Kind::symbol;
  int line = 0;  ///< 0 for generated code.
  bool starts_line = false;
  bool follows_space = false;
  bool expanded = false;  ///< Came out of the macro of the same name, and must not be expanded again.

  [[nodiscard]] bool is_identifier() const { return kind == Kind::identifier; }
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

template <class... Args>
[[noreturn]] void fail_at(int line, Pattern<Args...> pattern, const Args&... arguments) {
  fail(ErrorCode::bad_shader, "line {}: {}", line, text<Args...>(pattern, arguments...));
}

/// Replaces each `$(TAG)` and notes it in `used`, then splits the result. Comments are dropped.
Tokens tokenize(std::string_view source, const Tags& tags, std::set<std::string>& used);
/// The tokens of generated code, all on `line`.
Tokens generated(std::string_view code, int line = 0);

/// Text with the `#line` directives that keep each token on its line. Generated code is source string 1.
std::string print(TokenSpan tokens);

/// The index of the bracket that closes the one at `open`, or the number of tokens if none does.
std::size_t closing_bracket(TokenSpan tokens, std::size_t open);
/// The parts between the separators that stand outside all brackets.
std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator);

inline void append(Tokens& to, TokenSpan tokens) { to.insert(to.end(), tokens.begin(), tokens.end()); }

}  // namespace gltensor::gl::glsl
