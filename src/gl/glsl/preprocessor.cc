#include "gl/glsl/preprocessor.h"

#include <algorithm>
#include <utility>

#include "gl/glsl/constant.h"
#include "gl/glsl/macros.h"

namespace gltensor::gl::glsl {
namespace {

std::string spell(TokenSpan tokens) {
  std::string result;
  for (const Token& token : tokens) result += (token.follows_space && !result.empty() ? " " : "") + token.text;
  return result;
}

class Preprocessor {
 public:
  explicit Preprocessor(const Capabilities& capabilities) : capabilities_(capabilities) {
    for (const char* definition : {"GL_ES 1", "GL_FRAGMENT_PRECISION_HIGH 1", "__FILE__ 0", "__VERSION__ 300"}) {
      macros_.define(generated(definition), 0);
    }
  }

  Unit run(const Tokens& source) {
    for (auto start = source.begin(); start != source.end();) {
      const auto end = std::find_if(start + 1, source.end(), [](const Token& token) { return token.starts_line; });
      Tokens line(start, end);
      for (Token& token : line) prepare(token);
      if (line[0] != "#") {
        if (active()) append(pending_, line);
      } else if (line.size() > 1) {
        directive(line[1], TokenSpan(line).subspan(2), start == source.begin());
      }
      start = end;
    }
    if (!conditions_.empty()) fail_at(conditions_.back().line, "this #if has no #endif");
    flush();
    return std::move(unit_);
  }

 private:
  struct Condition {
    int line;
    bool active;
    bool settled;  ///< An earlier branch was taken, or none may be.
    bool saw_else = false;
  };

  [[nodiscard]] bool active() const { return conditions_.empty() || conditions_.back().active; }

  void prepare(Token& token) {
    token.line = static_cast<int>(std::clamp<std::int64_t>(token.line + line_offset_, 1, INT32_MAX - 1));
    // Defined when met, since a driver lists hundreds.
    if (token.text.starts_with("GL_") && !macros_.defined(token.text) && capabilities_.has_extension(token.text)) {
      macros_.define(generated(token.text + " 1"), 0);
    }
  }

  void flush() {
    const Tokens code = macros_.expand(pending_);
    pending_.clear();
    for (const Token& token : code) {
      const auto first = static_cast<unsigned char>(token.text[0]);
      if (first == '#') fail_at(token.line, "\"#\" may only start a directive; GLSL ES has no token pasting");
      if (first < ' ' || first > '~') fail_at(token.line, "the byte {:#04x} is not GLSL; is the text UTF-8?", first);
    }
    append(unit_.code, code);
  }

  void directive(const Token& name, TokenSpan rest, bool is_first) {
    if (name == "if" || name == "ifdef" || name == "ifndef") {
      const bool reached = active();
      const bool taken = reached && holds(name, rest);
      conditions_.push_back({name.line, taken, taken || !reached});
    } else if (name == "elif" || name == "else" || name == "endif") {
      continue_condition(name, rest);
    } else if (active()) {
      command(name, rest, is_first);
    }
  }

  void continue_condition(const Token& name, TokenSpan rest) {
    if (conditions_.empty()) fail_at(name.line, "#{} has no #if", name.text);
    if (name == "endif") return conditions_.pop_back();
    Condition& condition = conditions_.back();
    if (condition.saw_else) fail_at(name.line, "#{} follows #else", name.text);
    condition.saw_else = name == "else";
    condition.active = !condition.settled && (condition.saw_else || holds(name, rest));
    condition.settled = condition.settled || condition.active;
  }

  bool holds(const Token& name, TokenSpan rest) {
    if (name == "ifdef" || name == "ifndef") return macros_.defined(sole_name(name, rest)) == (name == "ifdef");
    Tokens resolved;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      if (rest[i] != "defined") {
        resolved.push_back(rest[i]);
        continue;
      }
      const bool bracketed = i + 3 < rest.size() && rest[i + 1] == "(" && rest[i + 3] == ")";
      const std::size_t operand = i + (bracketed ? 2 : 1);
      if (operand >= rest.size() || !rest[operand].is_identifier()) fail_at(name.line, "\"defined\" needs a name");
      append(resolved, generated(macros_.defined(rest[operand].text) ? "1" : "0"));
      i = operand + (bracketed ? 1 : 0);
    }
    return integer(name, resolved, rest) != 0;
  }

  std::int64_t integer(const Token& name, TokenSpan expression, TokenSpan as_written) {
    const auto value = evaluate(macros_.expand(expression));
    if (!value) {
      fail_at(name.line, "\"#{} {}\" is not an integer expression of numbers and defined macros", name.text,
              spell(as_written));
    }
    return *value;
  }

  static const std::string& sole_name(const Token& name, TokenSpan rest) {
    if (rest.size() != 1 || !rest[0].is_identifier()) fail_at(name.line, "#{} takes one name", name.text);
    return rest[0].text;
  }

  void command(const Token& name, TokenSpan rest, bool is_first) {
    if (name == "define") {
      flush();
      macros_.define(rest, name.line);
    } else if (name == "undef") {
      flush();
      macros_.undefine(sole_name(name, rest));
    } else if (name == "version") {
      if (!is_first) fail_at(name.line, "#version must come first");
      set_version(name, rest);
    } else if (name == "extension") {
      add_extension(name, rest);
    } else if (name == "pragma") {
      unit_.directives += text("#pragma {}\n", spell(rest));
    } else if (name == "line") {
      line_offset_ += integer(name, rest.first(std::min<std::size_t>(rest.size(), 1)), rest) - (name.line + 1);
    } else if (name == "error") {
      fail_at(name.line, "#error {}", spell(rest));
    } else {
      fail_at(name.line, "#{} is not a directive", name.text);
    }
  }

  void set_version(const Token& name, TokenSpan rest) {
    const std::int64_t version = rest.size() == 2 && rest[1] == "es" ? evaluate(rest.first(1)).value_or(0) : 0;
    if (version != 300 && version != 310 && version != 320) {
      fail_at(name.line, R"("#version {}" is not GLSL ES 3; write "#version 300 es")", spell(rest));
    }
    if (version > 300 + 10 * capabilities_.es_minor_version) {
      fail(ErrorCode::unsupported, "line {}: \"#version {}\" needs more than this OpenGL ES 3.{} context has",
           name.line, spell(rest), capabilities_.es_minor_version);
    }
    unit_.version = static_cast<int>(version);
    macros_.undefine("__VERSION__");
    macros_.define(generated(text("__VERSION__ {}", version)), 0);
  }

  void add_extension(const Token& name, TokenSpan rest) {
    if (rest.size() != 3 || rest[1] != ":") fail_at(name.line, "write \"#extension NAME : BEHAVIOUR\"");
    if (rest[0] == "all" || capabilities_.has_extension(rest[0].text)) {
      unit_.directives += text("#extension {} : {}\n", rest[0].text, rest[2].text);
    } else if (rest[2] == "require") {
      fail(ErrorCode::unsupported, "line {}: this context does not have {}", name.line, rest[0].text);
    }
  }

  const Capabilities& capabilities_;
  Macros macros_;
  std::vector<Condition> conditions_;
  Tokens pending_;  // a macro's arguments may span lines, so lines are expanded together
  std::int64_t line_offset_ = 0;
  Unit unit_;
};

}  // namespace

Unit preprocess(const Tokens& source, const Capabilities& capabilities) {
  return Preprocessor(capabilities).run(source);
}

}  // namespace gltensor::gl::glsl
