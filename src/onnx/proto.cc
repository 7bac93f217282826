#include "onnx/proto.h"

#include <array>

#include "core/format.h"

namespace gltensor::onnx {

std::optional<DataType> ElementType::supported() const {
  switch (number) {
    case 1:
    case 11: return DataType::float32;
    case 2: return DataType::uint8;
    case 3: return DataType::int8;
    case 5: return DataType::int16;
    case 4:
    case 6: return DataType::int32;
    case 7:
    case 12:
    case 13: return DataType::int64;
    case 9: return DataType::boolean;
    case 10: return DataType::float16;
    default: return std::nullopt;
  }
}

Guest ElementType::guest() const {
  switch (number) {
    case 4: return Guest::uint16;
    case 11: return Guest::float64;
    case 12: return Guest::uint32;
    case 13: return Guest::uint64;
    default: return Guest::none;
  }
}

std::string to_string(ElementType type) {
  constexpr std::array kNames{"undefined",      "float32",    "uint8",
                              "int8",           "uint16",     "int16",
                              "int32",          "int64",      "string",
                              "bool",           "float16",    "float64 (double)",
                              "uint32",         "uint64",     "complex64",
                              "complex128",     "bfloat16",   "float8e4m3fn",
                              "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz",
                              "uint4",          "int4",       "float4e2m1",
                              "float8e8m0",     "uint2",      "int2"};
  return type.number >= 0 && type.number < std::ssize(kNames) ? kNames[type.number] : text("number {}", type.number);
}

}  // namespace gltensor::onnx
