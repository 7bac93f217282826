#include "runtime/kernel_cache.h"

#include <utility>

namespace gltensor::runtime {

std::shared_ptr<gl::Filter> KernelCache::get(const KernelCode& shader) {
  constexpr std::size_t kMostFilters = 256;
  std::string key = shader.key();
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    recent_.splice(recent_.begin(), recent_, found->second);
    return recent_.front().second;
  }
  auto filter =
      std::make_shared<gl::Filter>(device_, "kernel",
                                   gl::kernel_source(device_.capabilities(), shader,
                                                     gl::glsl::kernel_adaptations(device_.traits(), device_.debug())));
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
