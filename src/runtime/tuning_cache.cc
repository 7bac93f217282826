#include "runtime/tuning_cache.h"

#include <algorithm>

namespace gltensor::runtime {
namespace {

std::string entry_key(const std::string& signature, const PlanOptions& options) {
  if (options.precision == Precision::fp32) return signature + " fp32";
  return signature + (options.arithmetic == Precision::fp16 ? " fp16 arithmetic" : " fp16");
}

}  // namespace

std::optional<std::string> TuningCache::name_for(const std::string& signature, const PlanOptions& options) const {
  const std::string key = entry_key(signature, options);
  return names_.count(key) != 0 ? names_.at(key) : device_.cache().load(gl::DiskCache::Kind::tuning, key);
}

const compiler::Variant& TuningCache::find(const std::string& signature, const PlanOptions& options) const {
  const std::optional<std::string> name = name_for(signature, options);
  const auto found = std::find_if(compiler::kVariants.begin(), compiler::kVariants.end(),
                                  [&](const compiler::Variant& variant) { return variant.name == name; });
  return found == compiler::kVariants.end() ? compiler::kVariants[0] : *found;
}

void TuningCache::store(const std::string& signature, const PlanOptions& options, const compiler::Variant& variant) {
  const std::string key = entry_key(signature, options);
  names_[key] = variant.name;
  device_.cache().store(gl::DiskCache::Kind::tuning, key, variant.name);
}

compiler::Tuning TuningCache::complete(compiler::Tuning tuning) const {
  if (tuning.variant_of) return tuning;
  if (gl::DiskCache& cache = device_.cache(); cache.enabled()) {
    tuning.remembered = [&cache](const std::string& key, const auto& make) {
      if (std::optional<std::string> known = cache.load(gl::DiskCache::Kind::shaders, key)) return std::move(*known);
      std::string made = make();
      cache.store(gl::DiskCache::Kind::shaders, key, made);
      return made;
    };
  }
  tuning.variant_of = [this, options = tuning.options](const std::string& signature) -> const compiler::Variant& {
    return find(signature, options);
  };
  tuning.is_measured = [this, options = tuning.options](const std::string& signature) {
    return name_for(signature, options).has_value();
  };
  return tuning;
}

}  // namespace gltensor::runtime
