#include "gl/glsl/macros.h"

#include <algorithm>
#include <utility>

namespace gltensor::gl::glsl {
namespace {

// Macros can double their text at each level, so a few lines could otherwise take all memory.
constexpr std::size_t kMostTokens = 2'000'000;
constexpr int kDeepestNesting = 100;

std::vector<std::string> parameter_names(TokenSpan list, int line) {
  std::vector<std::string> names;
  if (list.empty()) return names;
  for (const TokenSpan parameter : split(list, ",")) {
    if (parameter.size() != 1 || !parameter[0].is_identifier()) fail_at(line, "a macro's parameters must be names");
    names.push_back(parameter[0].text);
  }
  return names;
}

}  // namespace

/// The input, with the replacements that are still being rescanned in front of it.
class Macros::Reader {
 public:
  explicit Reader(TokenSpan input) { push(Tokens(input.begin(), input.end()), nullptr); }

  void push(Tokens tokens, Macro* macro) {
    if (macro) macro->expanding = true;
    frames_.push_back({std::move(tokens), 0, macro});
  }

  /// The next token, or null at the end.
  Token* peek() {
    while (!frames_.empty() && frames_.back().next == frames_.back().tokens.size()) {
      if (frames_.back().macro) frames_.back().macro->expanding = false;
      frames_.pop_back();
    }
    return frames_.empty() ? nullptr : &frames_.back().tokens[frames_.back().next];
  }
  /// Follows a `peek` that found a token.
  Token take() { return std::move(frames_.back().tokens[frames_.back().next++]); }

  /// The arguments of a call, from its opening bracket on. Only round brackets hide commas here.
  std::vector<Tokens> take_arguments(const Token& name) {
    std::vector<Tokens> arguments(1);
    take();
    for (int depth = 0;;) {
      if (!peek()) fail_at(name.line, "the arguments of {} are never closed", name.text);
      Token token = take();
      if (token == "(") ++depth;
      if (token == ")" && depth-- == 0) return arguments;
      if (token == "," && depth == 0) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(token));
      }
    }
  }

 private:
  struct Frame {
    Tokens tokens;
    std::size_t next;
    Macro* macro;
  };
  std::vector<Frame> frames_;
};

void Macros::define(TokenSpan definition, int line) {
  if (definition.empty() || !definition[0].is_identifier()) fail_at(line, "#define needs a name");
  Macro macro;
  std::size_t body = 1;
  if (definition.size() > 1 && definition[1] == "(" && !definition[1].follows_space) {
    const std::size_t close = closing_bracket(definition, 1);
    if (close == definition.size()) fail_at(line, "the parameters of {} are never closed", definition[0].text);
    macro.parameters = parameter_names(definition.subspan(2, close - 2), line);
    body = close + 1;
  }
  append(macro.body, definition.subspan(body));

  const auto [known, is_new] = macros_.emplace(definition[0].text, macro);
  const auto same = [](const Token& a, const Token& b) { return a.text == b.text; };
  const Tokens& old = known->second.body;
  if (!is_new && (known->second.parameters != macro.parameters ||
                  !std::equal(old.begin(), old.end(), macro.body.begin(), macro.body.end(), same))) {
    fail_at(line, "the macro {} is defined again, differently", definition[0].text);
  }
}

Tokens Macros::expand(TokenSpan input, int depth) {
  Tokens result;
  for (Reader reader(input); reader.peek();) {
    Token token = reader.take();
    if (token == "__LINE__") token = generated(text("{}", token.line), token.line)[0];
    const auto found = token.is_identifier() && !token.expanded ? macros_.find(token.text) : macros_.end();
    Macro* macro = found == macros_.end() ? nullptr : &found->second;
    token.expanded = token.expanded || (macro && macro->expanding);
    if (macro && !token.expanded && (!macro->parameters || (reader.peek() && *reader.peek() == "("))) {
      reader.push(replacement(*macro, token, reader, depth), macro);
    } else {
      result.push_back(std::move(token));
    }
  }
  return result;
}

Tokens Macros::replacement(const Macro& macro, const Token& name, Reader& reader, int depth) {
  if (depth > kDeepestNesting) {
    fail(ErrorCode::limit_exceeded, "line {}: macro calls nest more than {} deep", name.line, kDeepestNesting);
  }
  std::map<std::string_view, Tokens> values;
  if (macro.parameters) {
    std::vector<Tokens> arguments = reader.take_arguments(name);
    if (macro.parameters->empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (arguments.size() != macro.parameters->size()) {
      fail_at(name.line, "{} takes {} arguments, not {}", name.text, macro.parameters->size(), arguments.size());
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) values[(*macro.parameters)[i]] = expand(arguments[i], depth + 1);
  }
  Tokens result;
  for (const Token& token : macro.body) {
    const auto value = values.find(token.text);
    const TokenSpan part = value == values.end() ? TokenSpan(&token, 1) : value->second;
    tokens_made_ += part.size();
    if (tokens_made_ > kMostTokens) {
      fail(ErrorCode::limit_exceeded, "line {}: the macros expand to more than {} tokens", name.line, kMostTokens);
    }
    append(result, part);
  }
  for (Token& token : result) token.line = name.line;
  return result;
}

}  // namespace gltensor::gl::glsl
