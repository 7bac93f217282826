#include "runtime/resident.h"

#include <utility>

#include "runtime/packing.h"

namespace gltensor::runtime {
namespace {

gl::Readback read_now(const Resident& resident, Extent extent) {
  constexpr std::size_t kFewTexels = 4096;
  const bool is_small = extent.layers == 1 && extent.texels() <= kFewTexels;
  return {*resident.texture, extent, is_small ? gl::Route::direct : gl::Route::pixel_buffer};
}

}  // namespace

void Resident::check_unchanged() const {
  if (texture->is_mapped()) fail(ErrorCode::invalid_state, "the GLLut is mapped; unmap it before the GPU uses it");
  if (texture->version() != version) {
    fail(ErrorCode::invalid_state,
         "the texture or table behind a tensor has been written to since the tensor was made; make the tensor again, "
         "or keep its values with eval() first");
  }
}

const Resident* resident_of(const graph::Node& node) {
  const auto* data = node.as<graph::Data>();
  return data ? data->resident.get() : nullptr;
}

graph::NodePtr resident_node(TexturePtr texture, const compiler::Layout& layout, DataType type) {
  std::shared_ptr<gl::Device> device = texture->device().shared_from_this();
  const auto resident = std::make_shared<Resident>(Resident{std::move(texture), layout});
  auto node = std::make_shared<graph::Node>("data", layout.shape, type,
                                            graph::Data{nullptr, resident, {resident, &resident->layout}});
  node->move_to(std::move(device));
  return node;
}

void check_fits_gpu(const HostData& values) {
  for (std::size_t i = 0; values.type() == DataType::int64 && i < values.size(); ++i) {
    if (const Scalar value = values.get(i); value != static_cast<std::int32_t>(value)) {
      fail(ErrorCode::limit_exceeded, "element {} is {}, which does not fit the 32 bits that int64 has on the GPU", i,
           value);
    }
  }
}

void upload(const HostData& values, const compiler::Layout& layout, gl::Texture& texture) {
  check_fits_gpu(values);
  const DataType stored = texture.storage().value_type;
  std::optional<HostData> converted;
  if (size_of(stored) != size_of(values.type())) converted = values.converted(stored);
  gl::upload(texture, layout.extent(),
             [&](const TexelView& view) { pack(layout, (converted ? *converted : values).data(), view); });
}

HostData download(const Resident& resident, DataType type) {
  resident.check_unchanged();
  return collect(read_now(resident, resident.layout.extent()), resident.layout, type);
}

HostData collect(const gl::Readback& read, const compiler::Layout& layout, DataType type) {
  HostData values(size_of(read.type()) == size_of(type) ? type : read.type(), layout.shape.elements());
  read.collect([&](const ConstTexelView& view) { unpack(layout, view, values.data()); });
  return values.type() == type ? std::move(values) : values.converted(type);
}

void await_first_element(const Resident& resident) {
  read_now(resident, {1, 1}).collect([](const ConstTexelView& /*texel*/) {});
}

}  // namespace gltensor::runtime
