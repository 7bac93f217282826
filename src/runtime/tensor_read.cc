#include "gl/public/access.h"
#include "graph/fold.h"
#include "runtime/access.h"
#include "runtime/evaluator.h"
#include "runtime/resident.h"

namespace gltensor {

struct TensorRead::Impl {
  Shape shape;
  DataType type;
  Tensor values{};  ///< Once the host has them; until then there is a `read`.
  std::optional<gl::Readback> read{};
  compiler::Layout layout{};
};

TensorRead Tensor::read_async() const {
  auto impl = std::make_unique<TensorRead::Impl>(TensorRead::Impl{shape(), type()});
  graph::NodePtr origin = graph::without_reshape(node_);
  if (graph::has_host_values(*origin)) {
    impl->values = *this;
    return TensorRead(std::move(impl));
  }
  gl::Device& device = *origin->device;
  const gl::Current current(device);
  if (!runtime::resident_of(*origin)) origin = origin->evaluator->compute(origin);
  const runtime::Resident& resident = *runtime::resident_of(*origin);
  resident.check_unchanged();
  impl->layout = resident.layout;
  impl->read.emplace(*resident.texture, resident.layout.extent()).submit();
  return TensorRead(std::move(impl));
}

TensorRead::TensorRead(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
TensorRead::TensorRead(TensorRead&& other) noexcept = default;
TensorRead& TensorRead::operator=(TensorRead&& other) noexcept = default;
TensorRead::~TensorRead() = default;

bool TensorRead::ready() const {
  const std::optional<gl::Readback>& read = held(impl_, "TensorRead")->read;
  if (!read) return true;
  const gl::Current current(read->device());
  return read->ready();
}

const Tensor& TensorRead::collect() {
  Impl& impl = *held(impl_, "TensorRead");
  if (!impl.read) return impl.values;
  const gl::Current current(impl.read->device());
  impl.values = runtime::Access::constant(impl.shape,
                                          runtime::collect(*impl.read, impl.layout, impl.type, impl.shape.elements()));
  impl.read.reset();
  return impl.values;
}

}  // namespace gltensor
