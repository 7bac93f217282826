// How a table of operators describes their inputs.
#pragma once

#include <string_view>
#include <vector>

#include "model/network.h"

namespace gltensor::model {

std::vector<std::string_view> words_of(std::string_view list, std::string_view separators = " ");

struct InputRule {
  std::string_view name;
  Use use = Use::data;
  bool optional = false;
  bool repeats = false;
  bool takes_any = false;  ///< A sequence, say.
};

struct Signature {
  /// From the words of a string literal. "x" is data, "#x" decides a shape and is needed on the host, and of "~x" only
  /// the shape and type count. "!x" chooses a branch, and "@x" need not be a tensor. "x?" may be omitted, "x*" is one
  /// or more, and "x*?" any number.
  explicit Signature(std::string_view words);

  /// Null if it has none such.
  [[nodiscard]] const InputRule* input(std::size_t position) const;
  /// Throws `bad_file` if a layer lacks an input that it needs, or has too many.
  void check_count(const std::string& label, const std::vector<ValueId>& given) const;

  std::vector<InputRule> inputs;
};

}  // namespace gltensor::model
