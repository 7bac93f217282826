#include "gl/glsl/library.h"

#include <algorithm>

#include "gl/glsl/interface.h"
#include "gl/glsl/preprocessor.h"
#include "shaders.h"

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

std::vector<const Library::Function*> Library::reached_from(std::set<std::string_view> calls) const {
  // Backwards, since callers come after what they call.
  std::vector<const Function*> needed;
  for (auto function = functions_.rbegin(); function != functions_.rend(); ++function) {
    if (calls.count(function->name) == 0) continue;
    needed.push_back(&*function);
    add_calls(function->definition, calls);
  }
  std::reverse(needed.begin(), needed.end());
  return needed;
}

Tokens Library::needed_by(TokenSpan code) const {
  std::set<std::string_view> calls;
  add_calls(code, calls);
  for (const TokenSpan statement : top_level(code)) calls.erase(function_name(statement));
  Tokens result;
  for (const Function* function : reached_from(std::move(calls))) append(result, function->definition);
  return result;
}

std::string Library::text_needed_by(std::string_view code) const {
  std::set<std::string_view> calls;
  for (std::size_t open = code.find('('); open != std::string_view::npos; open = code.find('(', open + 1)) {
    const std::string_view before = code.substr(0, code.substr(0, open).find_last_not_of(' ') + 1);
    calls.insert(before.substr(std::find_if_not(before.rbegin(), before.rend(), is_word).base() - before.begin()));
  }
  std::string result;
  for (const Function* function : reached_from(std::move(calls))) {
    for (const Token& token : function->definition) result.append(token.text).append(" ");
    result.back() = '\n';
  }
  return result;
}

const Library& texture_library() {
  static const Library library{shaders::kTextureLibrary};
  return library;
}

}  // namespace gltensor::gl::glsl
