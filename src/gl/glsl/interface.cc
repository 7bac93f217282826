#include "gl/glsl/interface.h"

#include <map>
#include <utility>

#include "gl/glsl/constant.h"

namespace gltensor::gl::glsl {
namespace {

constexpr std::int64_t kLongestArray = 1 << 20;

bool is_qualifier(const Token& token) {
  constexpr std::string_view kQualifiers =
      " const uniform in out highp mediump lowp flat smooth centroid invariant readonly writeonly coherent volatile "
      "restrict buffer ";
  return kQualifiers.find(' ' + token.text + ' ') != std::string_view::npos;
}

/// Removes a bracketed group from the front of `rest`, and returns what it held.
TokenSpan take_group(TokenSpan& rest) {
  const std::size_t close = closing_bracket(rest, 0);
  const TokenSpan inside = rest.subspan(1, close - 1);
  rest = rest.subspan(std::min(close + 1, rest.size()));
  return inside;
}

bool starts_with(TokenSpan tokens, std::string_view word) { return !tokens.empty() && tokens[0] == word; }

class InterfaceReader {
 public:
  Interface read(TokenSpan code) {
    for (const TokenSpan statement : top_level(code)) {
      if (statement.back() == "}") {
        note_uses(statement);
      } else {
        declare(statement.back() == ";" ? statement.first(statement.size() - 1) : statement);
      }
    }
    return std::move(found_);
  }

 private:
  struct Qualifiers {
    std::string storage;
    int location = 0;
  };
  struct Use {
    std::vector<Variable>* list;
    std::size_t index;
    bool indexed;  ///< A subscript after the name selects an element of the variable.
  };

  int integer(TokenSpan expression, std::int64_t lowest, const Token& near) const {
    const auto value = evaluate(expression, constants_);
    if (!value || *value < lowest || *value > kLongestArray) {
      fail_at(near.line,
              "the size or location of \"{}\" must be an integer from {} to {}, made of numbers, macros "
              "and const ints",
              near.text, lowest, kLongestArray);
    }
    return static_cast<int>(*value);
  }

  /// Takes "[size]" from the front of `rest`, if it is there.
  void take_size(TokenSpan& rest, Variable& variable, const Token& near) const {
    if (!starts_with(rest, "[")) return;
    variable.is_array = true;
    variable.count = integer(take_group(rest), 1, near);
  }

  Qualifiers take_qualifiers(TokenSpan& rest) const {
    Qualifiers qualifiers;
    while (!rest.empty() && (rest[0] == "layout" || is_qualifier(rest[0]))) {
      const Token& word = rest[0];
      rest = rest.subspan(1);
      if (word == "const" || word == "uniform" || word == "in" || word == "out" || word == "buffer")
        qualifiers.storage = word.text;
      if (word != "layout" || !starts_with(rest, "(")) continue;
      for (const TokenSpan item : split(take_group(rest), ",")) {
        if (item.size() > 2 && item[0] == "location") qualifiers.location = integer(item.subspan(2), 0, item[0]);
      }
    }
    return qualifiers;
  }

  void declare(TokenSpan rest) {
    if (rest.size() > 1 && rest[0] == "mediump" && rest[1] == "TEXTURE_INPUT") rest = rest.subspan(1);
    if (starts_with(rest, "TEXTURE_INPUT") || starts_with(rest, "LUT_INPUT")) {
      return add(found_.inputs, {.name = "", .type = "", .is_table = rest[0] == "LUT_INPUT"},
                 macro_arguments(rest, 0, 1)[0]);
    }
    if (starts_with(rest, "TEXTURE_OUTPUT")) {
      const std::vector<TokenSpan> arguments = macro_arguments(rest, 0, 2);
      if (arguments[1].size() != 1) fail_at(rest[0].line, "TEXTURE_OUTPUT takes a location and a name");
      return add(found_.outputs, {.name = "", .type = "", .location = integer(arguments[0], 0, arguments[1][0])},
                 arguments[1]);
    }
    const Qualifiers qualifiers = take_qualifiers(rest);
    if (qualifiers.storage.empty() || rest.size() < 2) return;
    if (qualifiers.storage == "uniform" && rest[1] == "{" && rest[0] != "struct")
      return declare_block(found_.blocks, rest);
    if (qualifiers.storage == "buffer") {
      if (rest[1] == "{") declare_block(found_.storage_blocks, rest);
      return;
    }

    const Token& type = rest[0];
    Variable variable{.name = "", .type = type.text, .location = qualifiers.location};
    rest = rest.subspan(type == "struct" && rest[1] != "{" ? 2 : 1);
    if (starts_with(rest, "{")) take_group(rest);
    if (qualifiers.storage == "const") return declare_constants(variable.type, rest);
    take_size(rest, variable, type);
    for (const TokenSpan declarator : split(rest, ",")) add(list_for(qualifiers, type), variable, declarator);
  }

  std::vector<Variable>& list_for(const Qualifiers& qualifiers, const Token& type) {
    if (qualifiers.storage == "in") return found_.attributes;
    if (qualifiers.storage == "out") return found_.outputs;
    const bool sampler =
        type.text.starts_with("sampler") || type.text.starts_with("isampler") || type.text.starts_with("usampler");
    return sampler ? found_.inputs : found_.uniforms;
  }

  void declare_constants(const std::string& type, TokenSpan declarators) {
    if (type != "int" && type != "uint") return;
    for (const TokenSpan declarator : split(declarators, ",")) {
      if (declarator.size() < 3 || declarator[1] != "=") continue;
      if (const auto value = evaluate(declarator.subspan(2), constants_)) constants_[declarator[0].text] = *value;
    }
  }

  void declare_block(std::vector<Variable>& list, TokenSpan rest) {
    const Token& name = rest[0];
    rest = rest.subspan(1);
    const TokenSpan members = take_group(rest);
    if (!rest.empty()) {
      add(list, {}, rest);
    } else {
      list.push_back({.name = "", .type = "", .used = {false}});
      for (std::size_t i = 0; i + 1 < members.size(); ++i) {
        const Token& next = members[i + 1];
        if (members[i].is_identifier() && (next == ";" || next == "," || next == "[")) {
          uses_[members[i].text] = {&list, list.size() - 1, false};
        }
      }
    }
    list.back().name = name.text;
  }

  void add(std::vector<Variable>& list, Variable variable, TokenSpan declarator) {
    if (!declarator.empty()) {
      const Token& name = declarator[0];
      declarator = declarator.subspan(1);
      variable.name = name.text;
      take_size(declarator, variable, name);
    }
    variable.used.resize(variable.count);
    uses_[variable.name] = {&list, list.size(), variable.is_array};
    list.push_back(std::move(variable));
  }

  void note_uses(TokenSpan function) {
    for (std::size_t i = 2; i < function.size(); ++i) {
      found_.discards = found_.discards || function[i] == "discard";
      const auto use =
          function[i].is_identifier() && function[i - 1] != "." ? uses_.find(function[i].text) : uses_.end();
      if (use == uses_.end()) continue;
      Variable& variable = (*use->second.list)[use->second.index];
      TokenSpan after = function.subspan(i + 1);
      const std::int64_t element =
          use->second.indexed && starts_with(after, "[") ? evaluate(take_group(after), constants_).value_or(-1) : -1;
      if (element >= 0 && element < variable.count) {
        variable.used[element] = true;
      } else {
        variable.used.assign(variable.count, true);
      }
      const std::string& callee = function[i - 2].text;
      const bool samples = callee == "TEXTURE_SAMPLE" || (callee.starts_with("texture") && callee != "textureSize");
      variable.sampled = variable.sampled || (samples && function[i - 1] == "(");
    }
  }

  Interface found_;
  Constants constants_;
  std::map<std::string, Use> uses_;
};

}  // namespace

std::vector<TokenSpan> macro_arguments(TokenSpan code, std::size_t at, std::size_t count) {
  const bool opened = at + 1 < code.size() && code[at + 1] == "(";
  const std::size_t close = opened ? closing_bracket(code, at + 1) : code.size();
  std::vector<TokenSpan> arguments;
  if (close < code.size()) arguments = split(code.subspan(at + 2, close - at - 2), ",");
  const auto is_empty = [](TokenSpan argument) { return argument.empty(); };
  if (arguments.size() != count || std::any_of(arguments.begin(), arguments.end(), is_empty)) {
    fail_at(code[at].line, "{} takes {} argument{} in brackets", code[at].text, count, count == 1 ? "" : "s");
  }
  return arguments;
}

std::vector<TokenSpan> top_level(TokenSpan code) {
  std::vector<TokenSpan> parts;
  std::size_t start = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const bool function_body = code[i] == "{" && i > 0 && code[i - 1] == ")";
    if (code[i] == "{") i = std::min(closing_bracket(code, i), code.size() - 1);
    if (function_body || code[i] == ";" || i + 1 == code.size()) {
      parts.push_back(code.subspan(start, i + 1 - start));
      start = i + 1;
    }
  }
  return parts;
}

Interface read_interface(TokenSpan code) { return InterfaceReader().read(code); }

}  // namespace gltensor::gl::glsl
