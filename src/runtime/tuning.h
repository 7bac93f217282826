#pragma once

#include <functional>
#include <map>
#include <string>

#include "gl/device.h"
#include "gltensor/runtime/tensor.h"
#include "kernels/variant.h"

namespace gltensor::runtime {

/// Everything that decides how a graph is run, and never what it computes.
struct Tuning {
  PlanOptions options{};
  /// The variant for a layer's signature. Without it, each has the one that the autotuner has stored, if any.
  std::function<const kernels::Variant&(const std::string& signature)> variant_of{};
};

/// Tuning in which every layer has one variant, which must outlive it.
inline Tuning all_with(const kernels::Variant& variant, const PlanOptions& options) {
  return {options, [&variant](const std::string& /*signature*/) -> const kernels::Variant& { return variant; }};
}

/// The autotuner's winners: those of this context, and those in its cache folder.
class Winners {
 public:
  explicit Winners(gl::Device& device) : device_(device) {}

  /// The automatic variant if there is none.
  const kernels::Variant& find(const std::string& signature, Precision precision) const;
  void store(const std::string& signature, Precision precision, const kernels::Variant& variant);

 private:
  gl::Device& device_;
  std::map<std::string, std::string> names_;
};

}  // namespace gltensor::runtime
