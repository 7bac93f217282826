#pragma once

#include "model/limits.h"
#include "model/lowering.h"

namespace gltensor::model {

/// float32 values. A real signal has no imaginary part.
struct Complex {
  Tensor real;
  Tensor imaginary{};

  /// The same for each part that it has.
  [[nodiscard]] Complex with(const std::function<Tensor(const Tensor&)>& function) const {
    return {function(real), imaginary ? function(imaginary) : Tensor()};
  }
};

/// Along the last axis, which is first cut or filled with zeros to `length`. It gives the first `bins` results, with no
/// scaling. Short transforms are matrix products, and long ones are made of short ones.
Complex fourier(const Complex& x, std::int64_t length, std::int64_t bins, bool inverse, Allowance& folding);

}  // namespace gltensor::model
