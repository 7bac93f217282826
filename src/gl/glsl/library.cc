#include "gl/glsl/library.h"

#include <algorithm>
#include <set>

#include "gl/glsl/interface.h"
#include "gl/glsl/preprocessor.h"

namespace gltensor::gl::glsl {
namespace {

/// The name that a top-level statement defines as a function, or "".
std::string_view function_name(TokenSpan statement) {
  const auto open = std::find(statement.begin(), statement.end(), std::string_view("("));
  if (statement.back() != "}" || open == statement.begin() || open == statement.end()) return "";
  return (open - 1)->text;
}

void add_calls(TokenSpan code, std::set<std::string_view>& calls) {
  for (std::size_t i = 1; i < code.size(); ++i) {
    if (code[i] == "(") calls.insert(code[i - 1].text);
  }
}

}  // namespace

Library::Library(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) {
    std::set<std::string> no_tags;
    Tokens code = preprocess(tokenize(source, {}, no_tags), {}).code;
    for (Token& token : code) token.line = 0;
    for (const TokenSpan function : top_level(code)) {
      functions_.push_back({std::string(function_name(function)), Tokens(function.begin(), function.end())});
    }
  }
}

Tokens Library::needed_by(TokenSpan code) const {
  std::set<std::string_view> wanted;
  add_calls(code, wanted);
  for (const TokenSpan statement : top_level(code)) wanted.erase(function_name(statement));
  // Backwards, since callers come after what they call.
  std::vector<const Function*> needed;
  for (auto function = functions_.rbegin(); function != functions_.rend(); ++function) {
    if (wanted.count(function->name) == 0) continue;
    needed.push_back(&*function);
    add_calls(function->definition, wanted);
  }
  Tokens result;
  std::for_each(needed.rbegin(), needed.rend(), [&](const Function* f) { append(result, f->definition); });
  return result;
}

}  // namespace gltensor::gl::glsl
