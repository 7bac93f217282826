// Einsum, as matrix products from left to right.
#include <algorithm>
#include <cctype>
#include <map>

#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

/// A tensor with a letter for each axis. The axes of an ellipsis are the digits, up to '7' for its last.
struct Lettered {
  Tensor values;
  std::string letters;

  [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  [[nodiscard]] int axis_of(char letter) const { return static_cast<int>(letters.find(letter)); }
  [[nodiscard]] Sizes sizes_for(std::string_view some) const {
    Sizes sizes;
    for (const char letter : some) sizes.push_back(values.shape()[axis_of(letter)]);
    return sizes;
  }
  [[nodiscard]] Tensor in_order(std::string_view order) const {
    Sizes axes;
    for (const char letter : order) axes.push_back(axis_of(letter));
    return order == letters ? values : transpose(values, axes);
  }
};

std::string letters_of(std::string_view term, int spare_axes) {
  const std::size_t dots = term.find("...");
  std::string letters(term.substr(0, dots));
  const std::string_view rest = dots == std::string_view::npos ? "" : term.substr(dots + 3);
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  if (!std::all_of(letters.begin(), letters.end(), is_letter) || !std::all_of(rest.begin(), rest.end(), is_letter) ||
      spare_axes < 0)
    fail(ErrorCode::bad_file, "{} does not name the axes of its operand", in_quotes(term));
  if (dots != std::string_view::npos) letters += std::string_view("01234567").substr(Shape::kMaxRank - spare_axes);
  return letters.append(rest);
}

/// With the diagonal of any two axes that have one letter.
Lettered lettered(Tensor x, std::string_view term) {
  const bool has_dots = term.find("...") != std::string_view::npos;
  std::string letters = letters_of(term, has_dots ? x.shape().rank() + 3 - count_of(term) : 0);
  if (count_of(letters) != x.shape().rank())
    fail(ErrorCode::shape_mismatch, "{} does not name the axes of {}", in_quotes(term), x.shape());
  for (int axis = count_of(letters) - 1; axis > 0; --axis) {
    const auto twin = static_cast<int>(letters.find(letters[axis]));
    if (twin == axis) continue;
    Sizes sizes = sizes_of(x);
    if (sizes[twin] != std::exchange(sizes[axis], 1))
      fail(ErrorCode::shape_mismatch, "{} has no diagonal in {}", in_quotes(term), x.shape());
    x = squeeze(gather_elements(x, broadcast_to(positions(sizes[twin], twin, count_of(sizes)), Shape(sizes)), axis),
                axis);
    letters.erase(axis, 1);
  }
  return {x, letters};
}

/// Summed over the axes that are not among `needed`.
Lettered keeping(const Lettered& x, std::string_view needed) {
  Sizes axes;
  std::string kept;
  for (const char letter : x.letters)
    needed.find(letter) == std::string_view::npos ? axes.push_back(x.axis_of(letter)) : kept.push_back(letter);
  return {axes.empty() ? x.values : sum(x.values, axes), kept};
}

Lettered product(Lettered a, Lettered b, const std::string& needed) {
  a = keeping(a, needed + b.letters);
  b = keeping(b, needed + a.letters);
  std::string batch, rows, inner, columns;  // NOLINT(readability-isolate-declaration)
  for (const char letter : a.letters)
    (!b.has(letter) ? rows : needed.find(letter) != std::string::npos ? batch : inner) += letter;
  for (const char letter : b.letters) columns.append(a.has(letter) ? 0 : 1, letter);
  // A size of 1 broadcasts.
  Sizes depths = a.sizes_for(inner);
  for (std::size_t i = 0; i < depths.size(); ++i) depths[i] = depths[i] == 1 ? b.sizes_for(inner)[i] : depths[i];
  const auto as_matrices = [&](const Lettered& x, const std::string& own, bool is_left) {
    const Sizes free = x.sizes_for(own);
    Sizes whole = x.sizes_for(batch);
    Sizes sizes = whole;
    for (const Sizes* part : {is_left ? &free : &depths, is_left ? &depths : &free}) {
      whole.insert(whole.end(), part->begin(), part->end());
      sizes.push_back(product_of(*part));
    }
    return reshape(broadcast_to(x.in_order(batch + (is_left ? own + inner : inner + own)), Shape(whole)), sizes);
  };
  const Tensor result = matmul(as_matrices(a, rows, true), as_matrices(b, columns, false));
  Sizes sizes(result.shape().begin(), result.shape().end() - 2);
  for (const Sizes& part : {a.sizes_for(rows), b.sizes_for(columns)})
    sizes.insert(sizes.end(), part.begin(), part.end());
  return {reshape(result, sizes), batch + rows + columns};
}

Tensor import_einsum(const Arguments& node) {
  std::string equation(node.word("equation"));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string_view terms = std::string_view(equation).substr(0, arrow);
  if (std::count(terms.begin(), terms.end(), ',') + 1 != std::ssize(node.inputs()))
    fail(ErrorCode::bad_file, "{} is not for {} operands", in_quotes(equation), node.inputs().size());
  std::map<char, int> uses;
  for (const char letter : terms) ++uses[letter];
  std::vector<Lettered> operands;
  int spare_axes = 0;
  for (const Tensor& input : node.inputs()) {
    const std::string_view term = terms.substr(0, terms.find(','));
    const std::string& letters = operands.emplace_back(lettered(input, term)).letters;
    spare_axes = std::max(spare_axes, static_cast<int>(std::count_if(letters.begin(), letters.end(),
                                                                     [](char letter) { return letter <= '9'; })));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
  }
  std::string implied = "...";
  for (const auto& [letter, count] : uses) implied.append(count == 1 && letter >= 'A' ? 1 : 0, letter);
  const std::string wanted = letters_of(arrow == std::string::npos ? implied : equation.substr(arrow + 2), spare_axes);

  std::vector<std::string> needed_after(operands.size(), wanted);
  for (std::size_t i = operands.size() - 1; i > 0; --i) {
    needed_after[i - 1] = needed_after[i];
    for (const char letter : operands[i].letters)
      needed_after[i - 1].append(needed_after[i].find(letter) == std::string::npos ? 1 : 0, letter);
  }
  Lettered result = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) result = product(result, operands[i], needed_after[i]);
  result = keeping(result, wanted);
  if (result.letters.size() != wanted.size())
    fail(ErrorCode::bad_file, "the result of {} has a letter twice, or one of its own", in_quotes(equation));
  return result.in_order(wanted);
}

}  // namespace

Operators einsum_operators() {
  return {
      {"Einsum", 12, "x*", "equation", import_einsum},
  };
}

}  // namespace gltensor::onnx
