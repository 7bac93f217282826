#include <cstring>

#include "graph/fold.h"
#include "runtime/access.h"
#include "support/array.h"

namespace gltensor::test {
namespace {

/// The bytes of `values` with zeros around each row, as the host would write them.
std::vector<std::byte> padded_bytes(const Array& values, const RowPadding& padding) {
  const Tensor rows = reshape(values.constant(), {-1, values.shape.rank() == 0 ? 1 : values.shape[-1]});
  const graph::ValuesPtr padded = graph::fold(runtime::Access::node(pad(rows, {0, padding.left}, {0, padding.right})));
  return {padded->data<std::byte>(), padded->data<std::byte>() + padded->bytes().size()};
}

void expect_round_trip(const Array& values, const RowPadding& padding) {
  SCOPED_TRACE(text("{} {}", values.type, values.shape));
  GLBufferTensor buffer(context(), values.shape, values.type, padding);
  std::memset(GLMapGuard(buffer).buffer(), 0xa5, buffer.size_in_bytes());
  buffer.set_needs_shifting(true);
  values.upload().write_to(buffer);
  EXPECT_FALSE(buffer.needs_shifting());
  const std::vector<std::byte> expected = padded_bytes(values, padding);
  ASSERT_EQ(buffer.size_in_bytes(), expected.size());
  EXPECT_EQ(std::memcmp(GLMapGuard(buffer).buffer(), expected.data(), expected.size()), 0);
  const Tensor copy = Tensor::from_buffer(buffer);
  buffer.clear();
  EXPECT_TRUE(agree(Array::of(copy), values, 0));
}

TEST(BufferConversion, KeepsEveryTypeBitForBit) {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int32, DataType::int64, DataType::int16,
                              DataType::int8, DataType::uint8, DataType::boolean}) {
    expect_round_trip(Array::make({3, 2, 5}, type,
                                  [&](const Index& /*at*/) {
                                    return is_floating(type)
                                               ? static_cast<double>(pick(-1024, 1024)) / 64
                                               : wrapped(static_cast<double>(pick(INT32_MIN, INT32_MAX) * pick(0, 1)),
                                                         type);
                                  }),
                      {.left = 1, .right = 3});
  }
  expect_round_trip({{}, DataType::float16, {-HUGE_VAL}}, {});
  expect_round_trip(noise({3, 7001}), {});
}

TEST(BufferConversion, TakesConstantsAndResultsOfAnyLayout) {
  GLBufferTensor buffer(context(), {1, 8, 3, 3}, DataType::float32);
  const Tensor convolved = conv2d(noise({1, 4, 3, 3}).upload(), noise({8, 4, 1, 1}).constant());
  for (const Tensor& values : {convolved, full(buffer.shape(), 3)}) {
    values.write_to(buffer);
    EXPECT_TRUE(agree(Array::of(Tensor::from_buffer(buffer)), Array::of(values), 1e-6));
  }
  EXPECT_ERROR(full({72}, 0).write_to(buffer), shape_mismatch, "[72]", "[1, 8, 3, 3]");
  EXPECT_ERROR(full(buffer.shape(), 0, DataType::int32).write_to(buffer), type_mismatch, "int32");
  GLContext other;
  EXPECT_ERROR(Tensor::from(other, buffer.shape(), ramp(72)).write_to(buffer), wrong_context, "GLBufferTensor");
  const GLMapGuard guard(buffer, false);
  EXPECT_ERROR(convolved.write_to(buffer), invalid_state, "mapped");
  EXPECT_ERROR(Tensor::from_buffer(buffer), invalid_state, "mapped");
}

}  // namespace
}  // namespace gltensor::test
