#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "gl/programs/filter.h"

namespace gltensor::runtime {

/// The compiler's shaders as filters, which a context keeps between graphs. It needs the context current.
class KernelCache {
 public:
  explicit KernelCache(gl::Device& device) : device_(device) {}

  std::shared_ptr<gl::Filter> get(const KernelCode& shader);
  [[nodiscard]] std::size_t size() const { return recent_.size(); }
  void release();

 private:
  using Entries = std::list<std::pair<std::string, std::shared_ptr<gl::Filter>>>;

  gl::Device& device_;
  Entries recent_;  // the latest first
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
};

}  // namespace gltensor::runtime
