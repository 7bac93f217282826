#include <optional>
#include <utility>

#include "gl/programs/readback.h"
#include "gl/public/access.h"

namespace gltensor {

struct GLPBO::Impl {
  std::shared_ptr<gl::Device> device;
  std::optional<gl::Readback> read{};

  gl::Readback& pending_read() {
    if (!read) fail(ErrorCode::invalid_state, "this GLPBO has no read pending; call start_read first");
    return *read;
  }
};

GLPBO::GLPBO(GLContext& context) : GLPBO(gl::Access::device(context)) {}
GLPBO::GLPBO(std::shared_ptr<gl::Device> device) : impl_(std::make_unique<Impl>(Impl{std::move(device)})) {}
GLPBO::GLPBO(GLPBO&& other) noexcept = default;
GLPBO& GLPBO::operator=(GLPBO&& other) noexcept = default;
GLPBO::~GLPBO() = default;

void GLPBO::start_read(const GLTexture& texture) {
  Impl& impl = *held(impl_, "GLPBO");
  gl::Texture& source = *gl::Access::texture(texture);
  if (&source.device() != impl.device.get()) {
    fail(ErrorCode::wrong_context, "start_read: the texture belongs to another context than the GLPBO");
  }
  const gl::Current current(*impl.device);
  impl.read.reset();
  gl::Readback read(source, source.extent());
  read.submit();
  impl.read = std::move(read);
}

bool GLPBO::pending() const noexcept { return impl_ && impl_->read; }

bool GLPBO::ready() const {
  Impl& impl = *held(impl_, "GLPBO");
  const gl::Current current(*impl.device);
  return impl.pending_read().ready();
}

void GLPBO::collect(const std::function<void(const ConstTexelView&)>& reader) {
  Impl& impl = *held(impl_, "GLPBO");
  const gl::Current current(*impl.device);
  const gl::Readback read = std::move(impl.pending_read());
  impl.read.reset();
  read.collect(reader);
}

}  // namespace gltensor
