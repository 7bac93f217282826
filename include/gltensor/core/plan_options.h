#pragma once

#include <cstddef>

namespace gltensor {

/// How float32 tensors are stored between passes.
enum class Precision {
  fp32,
  fp16,  ///< Half the memory and traffic. What halves would spoil stays float32; docs/precision.md says what.
};

struct PlanOptions {
  Precision precision = Precision::fp32;
  /// Off, every primitive has a pass of its own, which helps to find the one at fault.
  bool fuse = true;
  /// With `Precision::fp16` here and as `precision`, convolutions and matrix products multiply halves, which most
  /// phones do at twice the rate. Short sums are halves too, and overflow past 65,504. docs/precision.md has the rules.
  Precision arithmetic = Precision::fp32;
  /// The GPU memory that `compile` and `eval` may use, or 0 for no limit. A graph that needs more runs in tiles, as
  /// docs/memory.md describes. If that is not enough they throw `limit_exceeded`, and say what it needs.
  std::size_t max_bytes = 0;
};

}  // namespace gltensor
