#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/compile.h"
#include "gl/device/device.h"

namespace gltensor::runtime {

/// The variants that the autotuner has chosen: in this context, and in its cache folder.
class TuningCache {
 public:
  explicit TuningCache(gl::Device& device) : device_(device) {}

  /// The automatic variant if there is none.
  const compiler::Variant& find(const std::string& signature, const PlanOptions& options) const;
  void store(const std::string& signature, const PlanOptions& options, const compiler::Variant& variant);
  /// `tuning`, with these variants and the folder's shaders unless it has variants of its own. It is of use for as long
  /// as the context is.
  [[nodiscard]] compiler::Tuning complete(compiler::Tuning tuning) const;

 private:
  [[nodiscard]] std::optional<std::string> name_for(const std::string& signature, const PlanOptions& options) const;

  gl::Device& device_;
  std::map<std::string, std::string> names_;
};

}  // namespace gltensor::runtime
