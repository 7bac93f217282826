#include "runtime/tuning.h"

#include <algorithm>

namespace gltensor::runtime {
namespace {

constexpr std::string_view kTuningEntry = "tuning";

std::string entry_key(const std::string& signature, Precision precision) {
  return text("{} {}", signature, precision == Precision::fp16 ? "fp16" : "fp32");
}

}  // namespace

const kernels::Variant& Winners::find(const std::string& signature, Precision precision) const {
  const std::string key = entry_key(signature, precision);
  const std::string name =
      names_.count(key) != 0 ? names_.at(key) : device_.cache().load(kTuningEntry, key).value_or("");
  const auto* found = std::find_if(kernels::kVariants.begin(), kernels::kVariants.end(),
                                   [&](const kernels::Variant& variant) { return variant.name == name; });
  return found == kernels::kVariants.end() ? kernels::kVariants[0] : *found;
}

void Winners::store(const std::string& signature, Precision precision, const kernels::Variant& variant) {
  const std::string key = entry_key(signature, precision);
  names_[key] = variant.name;
  device_.cache().store(kTuningEntry, key, variant.name);
}

}  // namespace gltensor::runtime
