#pragma once

#include <map>
#include <string>
#include <vector>

namespace gltensor::model {

/// Collects what a model has that we cannot run, so that its user learns all of it at once.
class Refusals {
 public:
  /// `what` reads as `type float64`, and `where` is a layer's label.
  void note(const std::string& what, const std::string& where);
  [[nodiscard]] bool has_any() const { return !places_.empty(); }
  /// Throws `unsupported` if anything was noted.
  void raise() const;

 private:
  std::map<std::string, std::vector<std::string>> places_;
};

}  // namespace gltensor::model
