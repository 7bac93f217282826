#include "runtime/kernel_cache.h"

#include <utility>

#include "shaders.h"

namespace gltensor::runtime {

gl::glsl::Library kernel_library() {
  return {shaders::kTextureLibrary, shaders::kArithmeticLibrary, shaders::kFunctionLibrary, shaders::kWideLibrary};
}

gl::glsl::Adaptations kernel_adaptations(const DriverTraits& traits, bool debug) {
  gl::glsl::Adaptations adaptations = gl::glsl::adaptations_for(traits, debug);
  // A kernel's inputs all have the nearest filter.
  adaptations.loads_by_sampling = traits.samples_faster;
  adaptations.saturates_halves = true;
  adaptations.target_truncates = traits.truncates_halves;
  adaptations.target_rounds = traits.rounds_halves;
  return adaptations;
}

std::shared_ptr<gl::Filter> KernelCache::get(const compiler::Shader& shader) {
  constexpr std::size_t kMostFilters = 256;
  std::string key = shader.key();
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    recent_.splice(recent_.begin(), recent_, found->second);
    return recent_.front().second;
  }
  auto filter = std::make_shared<gl::Filter>(
      device_, "kernel", gl::FilterSource(device_.capabilities(), shader.source, shader.tags),
      gl::Dialect{library_, kernel_adaptations(device_.traits(), device_.debug())});
  recent_.emplace_front(std::move(key), filter);
  by_key_[recent_.front().first] = recent_.begin();
  if (recent_.size() > kMostFilters) {
    by_key_.erase(recent_.back().first);
    recent_.pop_back();
  }
  return filter;
}

void KernelCache::release() {
  by_key_.clear();
  recent_.clear();
}

}  // namespace gltensor::runtime
