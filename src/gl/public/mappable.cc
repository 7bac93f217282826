#include "gl/resources/mappable.h"
#include "gl/public/access.h"

namespace gltensor {
namespace {

template <class Call>
auto with_context(gl::Mappable& mappable, const Call& call) {
  const gl::Current current(mappable.device());
  return std::invoke(call, mappable);
}

std::uint8_t* mapped_bytes(gl::Mappable& mappable) {
  // Once it is there, asking again makes no GL call, so a loop may.
  if (mappable.turn() != 0 && (!mappable.data() || mappable.device().is_closing()))
    with_context(mappable, &gl::Mappable::wait);
  return mappable.data();
}

}  // namespace

GLMappable::GLMappable(std::shared_ptr<gl::Mappable> mappable) : mappable_(std::move(mappable)) {}
GLMappable::GLMappable(GLMappable&& other) noexcept = default;
GLMappable& GLMappable::operator=(GLMappable&& other) noexcept = default;
GLMappable::~GLMappable() = default;

DataType GLMappable::type() const { return gl::Access::mappable(*this)->type(); }
std::size_t GLMappable::size_in_bytes() const { return gl::Access::mappable(*this)->count() * size_of(type()); }

void GLMappable::map(bool blocking) {
  with_context(*gl::Access::mappable(*this), [&](gl::Mappable& mappable) { mappable.map(blocking); });
}

bool GLMappable::is_mapped() const { return mappable_ && mappable_->turn() != 0; }
bool GLMappable::ready() const { return with_context(*gl::Access::mappable(*this), &gl::Mappable::ready); }
void GLMappable::wait() const { with_context(*gl::Access::mappable(*this), &gl::Mappable::wait); }
std::uint8_t* GLMappable::buffer() const { return mappable_ ? mapped_bytes(*mappable_) : nullptr; }
void GLMappable::unmap() { with_context(*gl::Access::mappable(*this), &gl::Mappable::unmap); }
void GLMappable::clear() { with_context(*gl::Access::mappable(*this), &gl::Mappable::clear); }

GLMapGuard::GLMapGuard(GLMappable& object, bool blocking) : mappable_(gl::Access::mappable(object)) {
  object.map(blocking);
  turn_ = mappable_->turn();
}

GLMapGuard::~GLMapGuard() {
  if (mappable_->turn() != turn_) return;
  try {
    with_context(*mappable_, &gl::Mappable::unmap);
  } catch (const std::exception& error) {
    mappable_->device().log()(LogLevel::warning, "a GLMapGuard could not unmap: {}", error.what());
  }
}

std::uint8_t* GLMapGuard::buffer() const { return mappable_->turn() == turn_ ? mapped_bytes(*mappable_) : nullptr; }

std::size_t GLMapGuard::count_as(DataType type) const {
  if (type != mappable_->type())
    fail(ErrorCode::type_mismatch, "values: it holds {}, and not {}", mappable_->type(), type);
  if (mappable_->turn() != turn_) fail(ErrorCode::invalid_state, "values: it has been unmapped");
  return mappable_->count();
}

}  // namespace gltensor
