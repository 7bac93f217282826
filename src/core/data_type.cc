#include "gltensor/core/data_type.h"

namespace gltensor {

std::size_t size_of(DataType type) noexcept {
  switch (type) {
    case DataType::int64: return 8;
    case DataType::float32:
    case DataType::int32: return 4;
    case DataType::int16:
    case DataType::float16: return 2;
    case DataType::int8:
    case DataType::uint8:
    case DataType::boolean: break;
  }
  return 1;
}

std::string_view to_string(DataType type) noexcept {
  switch (type) {
    case DataType::float32: return "float32";
    case DataType::float16: return "float16";
    case DataType::int32: return "int32";
    case DataType::int64: return "int64";
    case DataType::int16: return "int16";
    case DataType::int8: return "int8";
    case DataType::uint8: return "uint8";
    case DataType::boolean: break;
  }
  return "bool";
}

}  // namespace gltensor
