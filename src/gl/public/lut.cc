#include <algorithm>

#include "core/integers.h"
#include "gl/public/access.h"
#include "gl/resources/mappable.h"
#include "gltensor/gl/lut.h"

namespace gltensor {
namespace {

GLTexture::Type table_storage(DataType type) {
  switch (type) {
    case DataType::uint8: return GLTexture::UI8;
    case DataType::int16: return GLTexture::I32;
    case DataType::float16: return GLTexture::FP16;
    case DataType::float32: return GLTexture::FP32;
    default: fail(ErrorCode::type_mismatch, "a GLLut cannot be {}; it is uint8, int16, float16 or float32", type);
  }
}

GLPlainTexture table_texture(GLContext& context, std::size_t count, DataType type) {
  constexpr std::int64_t kWidest = 256;
  if (count < 1 || count > GLLut::kMaxElements) {
    fail(count < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
         "a GLLut cannot have {} elements; it takes from 1 to {}", count, GLLut::kMaxElements);
  }
  const std::int64_t texels = ceil_div(static_cast<std::int64_t>(count), 4);
  GLPlainTexture texture(context, table_storage(type), static_cast<int>(std::min(texels, kWidest)),
                         static_cast<int>(ceil_div(texels, kWidest)));
  gl::Access::texture(texture)->table() = {static_cast<int>(count),
                                           static_cast<int>(index_offset_of(type, static_cast<std::int64_t>(count)))};
  return texture;
}

}  // namespace

GLLut::GLLut(GLContext& context, std::size_t num_elements, DataType type)
    : GLLut(context, num_elements, type, table_texture(context, num_elements, type)) {}

GLLut::GLLut(GLContext& context, std::size_t num_elements, DataType type, GLPlainTexture texture)
    : GLMappable(
          gl::Mappable::make(*gl::Access::device(context), "GLLut", type, num_elements, gl::Access::texture(texture))),
      texture_(std::move(texture)) {}

std::size_t GLLut::num_elements() const { return gl::Access::mappable(*this)->count(); }
int GLLut::index_offset() const { return gl::Access::texture(texture_)->table()->offset; }
const GLTexture& GLLut::texture() const { return texture_; }

}  // namespace gltensor
