#include "core/difference.h"

#include <algorithm>
#include <cmath>

namespace gltensor {

Difference::Difference(const HostData& found, const HostData& expected) {
  constexpr double kRelative = 1e-3;
  constexpr double kAbsolute = 1e-7;
  double error_squares = 0;
  double expected_squares = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto note = [&](std::optional<std::size_t>& first, bool happened) {
      if (happened && !first) first = i;
    };
    const double a = found.number(i);
    const double b = expected.number(i);
    const bool floating = is_floating(expected.type());
    const bool same = floating ? a == b || (std::isnan(a) && std::isnan(b)) : found.get(i) == expected.get(i);
    const bool finite = std::isfinite(a) && std::isfinite(b);
    const double error = std::abs(a - b);
    note(unequal, !same);
    note(not_finite_alike, !same && !finite);
    note(not_close, !same && !(floating && finite && error <= kAbsolute + kRelative * std::abs(b)));
    if (!finite) continue;
    error_squares += error * error;
    expected_squares += b * b;
    largest_expected = std::max(largest_expected, std::abs(b));
    if (error > largest_error) largest_error_at = i;
    largest_error = std::max(largest_error, error);
  }
  // Where only zeros are expected, a rounding error alone would make it infinite.
  const bool agrees = largest_error <= (expected_squares == 0 ? kAbsolute : 0);
  relative_l2 = agrees ? 0 : std::sqrt(error_squares / expected_squares);
}

}  // namespace gltensor
