#include "arrays.h"

namespace gltensor::python {
namespace {

nb::dlpack::dtype dtype_of(DataType type) {
  using Code = nb::dlpack::dtype_code;
  const Code code = is_floating(type)           ? Code::Float
                    : type == DataType::boolean ? Code::Bool
                    : type == DataType::uint8   ? Code::UInt
                                                : Code::Int;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(size_of(type) * 8), 1};
}

}  // namespace

Shape shape_of(const InputArray& array) {
  return Shape(std::vector<std::int64_t>(array.shape_ptr(), array.shape_ptr() + array.ndim()));
}

HostSpan values_of(const InputArray& array) {
  for (int i = 0; i <= static_cast<int>(DataType::int16); ++i) {
    if (const auto type = static_cast<DataType>(i); dtype_of(type) == array.dtype())
      return {array.data(), array.size(), type};
  }
  throw Error(ErrorCode::type_mismatch, "no tensor has this array's type");
}

OutputArray::OutputArray(const Shape& shape, DataType type)
    : shape_(shape.begin(), shape.end()),
      type_(type),
      size_(shape.elements() * size_of(type)),
      memory_(new std::byte[size_]) {}

nb::ndarray<nb::numpy> OutputArray::release() {
  const nb::capsule owner(memory_.get(), [](void* memory) noexcept { delete[] static_cast<std::byte*>(memory); });
  return {memory_.release(), shape_.size(), shape_.data(), owner, nullptr, dtype_of(type_)};
}

nb::str to_str(std::string_view bytes) {
  PyObject* decoded = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (!decoded) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace gltensor::python
