#include "model/signature.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::model {

std::vector<std::string_view> words_of(std::string_view list, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    words.push_back(list.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

Signature::Signature(std::string_view words) {
  for (const std::string_view word : words_of(words)) {
    InputRule rule{.name = word,
                   .optional = word.ends_with('?'),
                   .repeats = word.find('*') != std::string_view::npos,
                   .takes_any = word.starts_with('@')};
    if (word.starts_with('#')) rule.use = Use::host_values;
    if (word.starts_with('~')) rule.use = Use::shape_only;
    if (word.starts_with('!')) rule.use = Use::choice;
    if (rule.use != Use::data || rule.takes_any) rule.name.remove_prefix(1);
    rule.name = rule.name.substr(0, rule.name.find_first_of("*?"));
    inputs.push_back(rule);
  }
}

const InputRule* Signature::input(std::size_t position) const {
  if (position < inputs.size()) return &inputs[position];
  return !inputs.empty() && inputs.back().repeats ? &inputs.back() : nullptr;
}

void Signature::check_count(const std::string& label, const std::vector<ValueId>& given) const {
  for (std::size_t i = 0; i < std::max(given.size(), inputs.size()); ++i) {
    const InputRule* rule = input(i);
    const bool omitted = i >= given.size() || given[i] == kOmitted;
    if (omitted && rule && !rule->optional) fail(ErrorCode::bad_file, "{} lacks its input {}", label, rule->name);
    if (!omitted && !rule) fail(ErrorCode::bad_file, "{} has {} inputs, which is too many", label, given.size());
  }
}

}  // namespace gltensor::model
