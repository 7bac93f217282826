#pragma once

namespace gltensor {

/// How float32 tensors are stored between passes. Arithmetic is in float32 either way.
enum class Precision {
  fp32,
  fp16,  ///< Half the memory and traffic. What halves would spoil stays float32; docs/precision.md says what.
};

struct PlanOptions {
  Precision precision = Precision::fp32;
  /// Off, every primitive has a pass of its own, which helps to find the one at fault.
  bool fuse = true;
};

}  // namespace gltensor
