#pragma once

#include <cstddef>
#include <optional>

#include "core/host_data.h"

namespace gltensor {

// The relative L2 errors that a right answer stays within.
constexpr double kFloatTolerance = 1e-3;
constexpr double kHalfTolerance = 3e-2;
constexpr double kQuantizedTolerance = 0.1;

/// How some values differ from as many expected ones of the same type.
struct Difference {
  Difference(const HostData& found, const HostData& expected);

  // Over the pairs in which both are finite.
  double relative_l2 = 0;
  double largest_expected = 0;
  double largest_error = 0;
  std::size_t largest_error_at = 0;

  // The first element of each kind.
  std::optional<std::size_t> unequal;
  std::optional<std::size_t> not_finite_alike;  ///< One is NaN or infinite, and the other is not the same.
  std::optional<std::size_t> not_close;         ///< By the rule of ONNX's tests, and for integers, unequal.
};

}  // namespace gltensor
