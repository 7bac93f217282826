#include "gltensor/gl/buffer_tensor.h"
#include "core/integers.h"
#include "gl/programs/filter.h"
#include "gl/programs/parsing.h"
#include "gl/public/access.h"
#include "gl/resources/mappable.h"
#include "gl/resources/transfer.h"
#include "shaders.h"

namespace gltensor {
namespace {

std::int64_t row_length(const Shape& shape) { return shape.rank() == 0 ? 1 : shape[-1]; }
std::int64_t row_pitch(const Shape& shape, const RowPadding& padding) {
  return row_length(shape) + padding.left + padding.right;
}

std::size_t padded_count(const Shape& shape, DataType type, const RowPadding& padding) {
  // Shaders count its bytes in an int.
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;
  if (shape.elements() == 0 || padding.left < 0 || padding.right < 0) {
    fail(ErrorCode::invalid_argument, "a GLBufferTensor cannot be {} with padding of {} and {}", shape, padding.left,
         padding.right);
  }
  const std::int64_t count = shape.elements() / row_length(shape) * row_pitch(shape, padding);
  if (count > kMostBytes / static_cast<std::int64_t>(size_of(type))) {
    fail(ErrorCode::limit_exceeded, "a {} {} GLBufferTensor with its padding is past the limit of {} bytes", shape,
         type, kMostBytes);
  }
  return count;
}

/// ES 3.0 cannot compute on a buffer, so its words go through a texture.
class Shifter {
 public:
  explicit Shifter(gl::Device& device) : device_(device) {}

  /// `row` is the left padding, the elements and the pitch, in bytes.
  void run(const gl::Buffer& buffer, const std::array<int, 3>& row) {
    const Extent extent = gl::extent_of_words(buffer);
    gl::Texture source(device_, GLTexture::I32, extent);
    gl::Texture shifted(device_, GLTexture::I32, extent);
    gl::copy_words(buffer, source);
    std::optional<gl::Filter>& filter = filters_[source.is_array()];
    if (!filter)
      filter.emplace(
          device_, "shift",
          gl::parse_filter(device_.capabilities(), gl::glsl::adaptations_for(device_.traits(), device_.debug()),
                           shaders::kShift, {{"LAYERED", source.is_array() ? "1" : "0"}}));
    filter->uniforms().set("row", gl::ValueKind::integer, row.data(), row.size());
    const gl::Texture* input = &source;
    for (int layer = 0; layer < extent.layers; ++layer) {
      const gl::Attachment output{&shifted, layer};
      filter->uniforms().set("layer", gl::ValueKind::integer, &layer, 1);
      filter->run({.inputs = {&input, 1}, .outputs = {&output, 1}});
    }
    device_.check("shifting rows");
    gl::copy_words(shifted, buffer);
  }

 private:
  gl::Device& device_;
  std::array<std::optional<gl::Filter>, 2> filters_;
};

}  // namespace

GLBufferTensor::GLBufferTensor(GLContext& context, const Shape& shape, DataType type, const RowPadding& padding)
    : GLMappable(
          gl::Mappable::make(*gl::Access::device(context), "GLBufferTensor", type, padded_count(shape, type, padding))),
      shape_(shape),
      padding_(padding) {}

std::vector<std::size_t> GLBufferTensor::strides_in_bytes() const {
  std::vector<std::size_t> strides(shape_.rank(), size_of(type()));
  for (int axis = shape_.rank() - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * (axis == shape_.rank() - 1 ? row_pitch(shape_, padding_) : shape_[axis]);
  }
  return strides;
}

std::size_t GLBufferTensor::offset_in_bytes() const { return padding_.left * size_of(type()); }
unsigned GLBufferTensor::gc_buffer() const { return gl::Access::mappable(*this)->name(); }
void GLBufferTensor::set_needs_shifting(bool needs_shifting) {
  gl::Access::mappable(*this)->needs_shifting = needs_shifting;
}
bool GLBufferTensor::needs_shifting() const { return gl::Access::mappable(*this)->needs_shifting; }

void GLBufferTensor::shift() {
  gl::Mappable& mappable = *gl::Access::mappable(*this);
  gl::Device& device = mappable.device();
  const gl::Current current(device);
  const gl::Buffer& words = mappable.for_gpu(device);
  const auto bytes = [&](std::int64_t elements) { return static_cast<int>(elements * size_of(type())); };
  if (mappable.needs_shifting && padding_.left > 0) {
    device.service<Shifter>().run(
        words, {bytes(padding_.left), bytes(row_length(shape_)), bytes(row_pitch(shape_, padding_))});
  }
  mappable.needs_shifting = false;
}

}  // namespace gltensor
