#include "runtime/tuning_cache.h"

#include <algorithm>

namespace gltensor::runtime {
namespace {

constexpr std::string_view kTuningEntry = "tuning";

std::string entry_key(const std::string& signature, const PlanOptions& options) {
  if (options.precision == Precision::fp32) return signature + " fp32";
  return signature + (options.arithmetic == Precision::fp16 ? " fp16 arithmetic" : " fp16");
}

}  // namespace

const compiler::Variant& TuningCache::find(const std::string& signature, const PlanOptions& options) const {
  const std::string key = entry_key(signature, options);
  const std::string name =
      names_.count(key) != 0 ? names_.at(key) : device_.cache().load(kTuningEntry, key).value_or("");
  const auto* found = std::find_if(compiler::kVariants.begin(), compiler::kVariants.end(),
                                   [&](const compiler::Variant& variant) { return variant.name == name; });
  return found == compiler::kVariants.end() ? compiler::kVariants[0] : *found;
}

void TuningCache::store(const std::string& signature, const PlanOptions& options, const compiler::Variant& variant) {
  const std::string key = entry_key(signature, options);
  names_[key] = variant.name;
  device_.cache().store(kTuningEntry, key, variant.name);
}

compiler::Tuning TuningCache::complete(compiler::Tuning tuning) const {
  if (tuning.variant_of) return tuning;
  tuning.variant_of = [this, options = tuning.options](const std::string& signature) -> const compiler::Variant& {
    return find(signature, options);
  };
  return tuning;
}

}  // namespace gltensor::runtime
