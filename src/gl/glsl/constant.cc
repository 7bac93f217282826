#include "gl/glsl/constant.h"

#include <array>
#include <charconv>

namespace gltensor::gl::glsl {
namespace {

using Value = std::optional<std::int64_t>;

int precedence(const Token& token) {
  constexpr std::array<std::string_view, 10> kLevels{" || ",    " && ",        " | ",     " ^ ",   " & ",
                                                     " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    if (kLevels[level].find(' ' + token.text + ' ') != std::string_view::npos) return static_cast<int>(level) + 1;
  }
  return 0;
}

Value parse_number(std::string_view digits) {
  if (digits.ends_with('u') || digits.ends_with('U')) digits.remove_suffix(1);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const int base = hexadecimal ? 16 : (digits.starts_with('0') ? 8 : 10);
  if (hexadecimal) digits.remove_prefix(2);
  std::uint32_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value, base);
  return parsed.ec == std::errc() && parsed.ptr == end ? Value(value) : std::nullopt;
}

Value apply_arithmetic(const Token& op, std::int64_t a, std::int64_t b) {
  // Wrapping to 32 bits, as GLSL does, also keeps every step clear of overflow.
  const auto wrap = [](std::uint64_t value) { return Value(static_cast<std::int32_t>(value)); };
  if (op == "+") return wrap(a + b);
  if (op == "-") return wrap(a - b);
  if (op == "*") return wrap(static_cast<std::uint64_t>(a) * b);
  if (op == "/") return b == 0 ? std::nullopt : Value(a / b);
  if (op == "%") return b == 0 ? std::nullopt : Value(a % b);
  if (b < 0 || b > 31) return std::nullopt;
  return op == "<<" ? wrap(static_cast<std::uint64_t>(a) << b) : a >> b;
}

Value apply(const Token& op, Value left, Value right) {
  // The side that is not evaluated may name what is undefined.
  if (op == "&&" && left == 0) return 0;
  if (op == "||" && left.value_or(0) != 0) return 1;
  if (!left || !right) return std::nullopt;
  const std::int64_t a = *left;
  const std::int64_t b = *right;
  if (op == "&&" || op == "||") return b != 0;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "&") return a & b;
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  if (op == "<=") return a <= b;
  if (op == ">=") return a >= b;
  return apply_arithmetic(op, a, b);
}

class Evaluator {
 public:
  Evaluator(TokenSpan tokens, const Constants& constants) : rest_(tokens), constants_(constants) {}

  Value run() {
    const Value value = binary(1, 0);
    return malformed_ || !rest_.empty() ? std::nullopt : value;
  }

 private:
  static constexpr int kDeepestNesting = 200;

  const Token& take() {
    const Token& token = rest_.front();
    rest_ = rest_.subspan(1);
    return token;
  }

  Value binary(int lowest, int depth) {
    Value value = unary(depth);
    while (!malformed_ && !rest_.empty() && precedence(rest_.front()) >= lowest) {
      const Token& op = take();
      value = apply(op, value, binary(precedence(op) + 1, depth + 1));
    }
    return value;
  }

  Value unary(int depth) {
    malformed_ = malformed_ || rest_.empty() || depth > kDeepestNesting;
    if (malformed_) return std::nullopt;
    const Token& token = take();
    if (token.kind == Token::Kind::number) return parse_number(token.text);
    if (token.is_identifier()) {
      const auto constant = constants_.find(token.text);
      return constant == constants_.end() ? std::nullopt : Value(constant->second);
    }
    if (token == "(") {
      const Value value = binary(1, depth + 1);
      malformed_ = malformed_ || rest_.empty() || take() != ")";
      return value;
    }
    malformed_ = token != "+" && token != "-" && token != "~" && token != "!";
    const Value value = unary(depth + 1);
    if (!value || token == "+") return value;
    return token == "-" ? -*value : (token == "~" ? ~*value : std::int64_t{*value == 0});
  }

  TokenSpan rest_;
  const Constants& constants_;
  bool malformed_ = false;
};

}  // namespace

std::optional<std::int64_t> evaluate(TokenSpan expression, const Constants& constants) {
  return Evaluator(expression, constants).run();
}

}  // namespace gltensor::gl::glsl
