// Between tensors and buffer tensors. A buffer's bytes pass through a texture of 32-bit words, which every driver can
// both fill from a buffer and read into one, and the graph packs and unpacks them.
#include "gl/public/access.h"
#include "gl/resources/mappable.h"
#include "gl/resources/transfer.h"
#include "gltensor/gl/buffer_tensor.h"
#include "ops/support.h"
#include "runtime/evaluate.h"

namespace gltensor {
namespace {

using namespace ops;

constexpr std::int64_t kWordBytes = 4;

compiler::Layout layout_of_words(const gl::Buffer& buffer) {
  const Extent extent = gl::extent_of_words(buffer);
  return {.shape = {static_cast<std::int64_t>(buffer.size()) / kWordBytes},
          .lane_axis = 0,
          .across = extent.width,
          .down = extent.height,
          .pages = extent.layers};
}

std::int64_t bytes_of(DataType type) { return static_cast<std::int64_t>(size_of(type)); }

Expr element_in(Recorder& recorder, const NodePtr& words, Expr index, DataType type) {
  const std::int64_t width = bytes_of(type);
  if (width > kWordBytes) {
    const Expr low = call(Op::bit_and, recorder.load(words, {index * 2}), UINT32_MAX);
    return low + recorder.load(words, {index * 2 + 1}) * (std::int64_t{1} << 32);
  }
  const std::int64_t per_word = kWordBytes / width;
  const Expr word = recorder.load(words, {quotient(index, per_word)});
  Expr bits = word;
  for (std::int64_t part = 1; part < per_word; ++part) {
    bits = select(remainder(index, per_word) < part, bits, quotient(word, std::int64_t{1} << (8 * width * part)));
  }
  if (is_floating(type)) return call(type == DataType::float32 ? Op::from_float_bits : Op::from_half_bits, bits);
  return graph::as_type(type == DataType::boolean ? call(Op::wrap_uint8, bits) : bits, type);
}

Expr word_of(Recorder& recorder, const NodePtr& elements, Expr index) {
  const DataType type = elements->type;
  const auto bits_at = [&](Expr position) {
    const Expr value = recorder.load(elements, {position});
    const Expr bits =
        !is_floating(type) ? to_int(value) : call(type == DataType::float32 ? Op::float_bits : Op::half_bits, value);
    return select(position < elements->shape[0], bits, 0);
  };
  const std::int64_t width = bytes_of(type);
  if (width == kWordBytes) return bits_at(index);
  if (width > kWordBytes) {
    const Expr both = bits_at(quotient(index, 2));
    const Expr low = call(Op::wrap_int32, both);
    return select(remainder(index, 2) < 1, low, call(Op::high_word, both));
  }
  const std::int64_t per_word = kWordBytes / width;
  const std::int64_t values = std::int64_t{1} << (8 * width);
  // The last part keeps its sign, so that the word stays within an int.
  Expr word = call(width == 1 ? Op::wrap_int8 : Op::wrap_int16, bits_at(index * per_word + (per_word - 1)));
  for (std::int64_t part = per_word - 1; part-- > 0;)
    word = word * values + call(Op::bit_and, bits_at(index * per_word + part), values - 1);
  return word;
}

}  // namespace

Tensor Tensor::from_buffer(const GLBufferTensor& buffer) {
  const gl::Mappable& source = *gl::Access::mappable(buffer);
  gl::Device& device = source.device();
  const gl::Current current(device);
  const gl::Buffer& bytes = *blame("from_buffer", [&] { return &source.for_gpu(device); });
  const compiler::Layout layout = layout_of_words(bytes);
  const runtime::TexturePtr texture = device.service<runtime::TexturePool>().lease(GLTexture::I32, layout.extent());
  gl::copy_words(bytes, *texture);
  const NodePtr words = runtime::resident_node(texture, layout, DataType::int32);

  const std::vector<std::size_t> strides = buffer.strides_in_bytes();
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    Expr index = recorder.integer(buffer.needs_shifting() ? 0 : buffer.padding().left);
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      index = index + at[axis] * (strides[axis] / size_of(source.type()));
    return element_in(recorder, words, index, source.type());
  };
  return tensor(graph::map({"from_buffer", buffer.shape(), source.type()}, element));
}

void Tensor::write_to(GLBufferTensor& buffer, const PlanOptions& options) const {
  const Call op("write_to");
  gl::Mappable& target = *gl::Access::mappable(buffer);
  if (shape() != buffer.shape() || type() != buffer.type()) {
    op.fail(shape() == buffer.shape() ? ErrorCode::type_mismatch : ErrorCode::shape_mismatch,
            "the tensor is {} {}, but the GLBufferTensor is {} {}", shape(), type(), buffer.shape(), buffer.type());
  }
  gl::Device& device = target.device();
  const gl::Current current(device);
  const gl::Buffer& bytes = *blame(op.name(), [&] { return &target.for_gpu(node_->device ? *node_->device : device); });

  const Tensor rows = reshape(*this, {-1, shape().rank() == 0 ? 1 : shape()[-1]});
  const NodePtr elements = op.node(reshape(pad(rows, {0, buffer.padding().left}, {0, buffer.padding().right}), -1));
  const compiler::Layout layout = layout_of_words(bytes);
  const auto words = graph::map({op.name(), layout.shape, DataType::int32}, [&](Recorder& recorder, const Exprs& at) {
    return word_of(recorder, elements, at[0]);
  });
  words->move_to(device.shared_from_this());
  const NodePtr result = runtime::evaluate(device, {words}, {layout}, {options})[0];
  gl::copy_words(*runtime::resident_of(*result)->texture, bytes);
  target.needs_shifting = false;
}

}  // namespace gltensor
