#include "model/bits.h"

#include "runtime/access.h"

namespace gltensor::model {
namespace {

using graph::Op;
using runtime::Access;

void require_integers(const Tensor& x) {
  if (is_floating(x.type()) || x.type() == DataType::boolean)
    fail(ErrorCode::type_mismatch, "it takes integers, and not {}", x.type());
}

Tensor bitwise(Op op, const Tensor& a, const Tensor& b) {
  require_integers(a);
  const Shape shape = (a + b).shape();
  return Access::tensor(
      graph::map({to_string(op), shape, a.type()}, [&](graph::Recorder& recorder, const graph::Exprs& at) {
        const graph::Expr first = recorder.broadcast(Access::node(a), at);
        return call(op, first, recorder.broadcast(Access::node(b), at));
      }));
}

/// As int64, which wraps, and 0 for what is not from 0 to 63.
Tensor power_of_two(const Tensor& exponent) {
  Sizes powers(65);
  for (int i = 0; i < 64; ++i) powers[i] = static_cast<std::int64_t>(std::uint64_t{1} << i);
  return gather(list_of(powers), where((exponent >= 0) & (exponent < 64), exponent, 64));
}

}  // namespace

Tensor bit_and(const Tensor& a, const Tensor& b) { return bitwise(Op::bit_and, a, b); }
Tensor bit_xor(const Tensor& a, const Tensor& b) { return bitwise(Op::bit_xor, a, b); }

Tensor shift_left(const Tensor& x, const Tensor& places) {
  require_integers(x);
  return x * cast(power_of_two(cast(places, DataType::int64)), x.type());
}

Tensor shift_right(const Tensor& x, const Tensor& places) {
  require_integers(x);
  const Tensor count = cast(places, DataType::int64);
  const std::size_t width = 8 * size_of(x.type());
  const auto low_bits = static_cast<std::int64_t>((std::uint64_t{1} << (width - 1)) - 1);
  const Tensor wide = cast(x, DataType::int64);
  const Tensor rest = bit_and(wide, full({}, low_bits, DataType::int64));
  const Tensor has_top = wide != rest;
  return cast(
      rest / power_of_two(count) + where(has_top & (count >= 0), power_of_two(static_cast<int>(width) - 1 - count), 0),
      x.type());
}

Tensor bit_cast(const Tensor& x, DataType type) {
  if (size_of(x.type()) != size_of(type)) fail(ErrorCode::type_mismatch, "{} and {} differ in size", x.type(), type);
  if (is_floating(x.type()) == is_floating(type)) return cast(x, type);
  const bool is_half = size_of(type) == 2;
  const Op op = is_floating(type) ? (is_half ? Op::from_half_bits : Op::from_float_bits)
                                  : (is_half ? Op::half_bits : Op::float_bits);
  const Tensor source = keep_fp32(x);
  return keep_fp32(
      Access::tensor(graph::map({"bit_cast", x.shape(), type}, [&](graph::Recorder& recorder, const graph::Exprs& at) {
        const graph::Expr value = recorder.load(Access::node(source), at);
        return graph::as_type(call(op, op == Op::from_half_bits ? call(Op::bit_and, value, 0xffff) : value), type);
      })));
}

}  // namespace gltensor::model
