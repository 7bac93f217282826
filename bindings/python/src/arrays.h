// Between NumPy's arrays and the library's memory.
#pragma once

#include <nanobind/ndarray.h>

#include "calls.h"

namespace gltensor::python {

/// The package has made it contiguous, and of the right type.
using InputArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

Shape shape_of(const InputArray& array);
/// Throws `type_mismatch`.
HostSpan values_of(const InputArray& array);

/// Memory that is filled without the GIL, and then becomes an array with no copy.
class OutputArray {
 public:
  OutputArray(const Shape& shape, DataType type);

  [[nodiscard]] std::span<std::byte> bytes() const { return {memory_.get(), size_}; }
  nb::ndarray<nb::numpy> release();

 private:
  std::vector<std::size_t> shape_;
  DataType type_;
  std::size_t size_;
  std::unique_ptr<std::byte[]> memory_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it
};

/// Names and messages may come from files, which need not be UTF-8.
nb::str to_str(std::string_view bytes);

}  // namespace gltensor::python
