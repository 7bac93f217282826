#include "runtime/resident.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gl/transfer.h"
#include "graph/fold.h"
#include "kernels/packing.h"

namespace gltensor::runtime {
namespace {

/// Whether half storage would turn a finite value, such as a mask of -1e9, into an infinite one.
bool overflows_half(const graph::HostData& values) {
  const auto overflows = [](float value) { return std::abs(value) >= 65520 && std::isfinite(value); };
  return values.type() == DataType::float32 &&
         std::any_of(values.data<float>(), values.data<float>() + values.size(), overflows);
}

/// Tells apart the layouts of one shape.
std::string name_of(const kernels::Layout& layout) {
  return text("{} {} {} {} {} {} {}", layout.lane_axis, layout.plane_axis, layout.cell.pixels, layout.cell.slices,
              layout.is_atlas, layout.tile_width, layout.across);
}

gl::Readback read_now(const Resident& resident, gl::Extent extent) {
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
         "or keep its "
         "values with eval() first");
  }
}

const Resident* resident_of(const graph::Node& node) {
  const auto* data = node.as<graph::Data>();
  return data ? static_cast<const Resident*>(data->resident.get()) : nullptr;
}

graph::NodePtr resident_node(TexturePtr texture, const kernels::Layout& layout, DataType type) {
  std::shared_ptr<gl::Device> device = texture->device().shared_from_this();
  const auto resident = std::make_shared<Resident>(Resident{std::move(texture), layout});
  auto node = std::make_shared<graph::Node>("data", layout.shape, type, graph::Data{nullptr, resident});
  node->context = std::move(device);
  return node;
}

void check_fits_gpu(const graph::HostData& values) {
  for (std::size_t i = 0; values.type() == DataType::int64 && i < values.size(); ++i) {
    if (const graph::Scalar value = values.get(i); value != static_cast<std::int32_t>(value)) {
      fail(ErrorCode::limit_exceeded, "element {} is {}, which does not fit the 32 bits that int64 has on the GPU", i,
           value);
    }
  }
}

void upload(const graph::HostData& values, const kernels::Layout& layout, gl::Texture& texture) {
  check_fits_gpu(values);
  const DataType stored = texture.storage().value_type;
  std::optional<graph::HostData> converted;
  if (size_of(stored) != size_of(values.type())) converted = values.converted(stored);
  gl::upload(texture, layout.extent(),
             [&](const TexelView& view) { kernels::pack(layout, (converted ? *converted : values).data(), view); });
}

graph::HostData download(const Resident& resident, DataType type) {
  resident.check_unchanged();
  return collect(read_now(resident, resident.layout.extent()), resident.layout, type);
}

graph::HostData collect(const gl::Readback& read, const kernels::Layout& layout, DataType type) {
  graph::HostData values(size_of(read.type()) == size_of(type) ? type : read.type(), layout.shape.elements());
  read.collect([&](const ConstTexelView& view) { kernels::unpack(layout, view, values.data()); });
  return values.type() == type ? std::move(values) : values.converted(type);
}

void await_first_element(const Resident& resident) {
  read_now(resident, {1, 1}).collect([](const ConstTexelView& /*texel*/) {});
}

TexturePtr uploaded(gl::Device& device, const graph::NodePtr& node, const kernels::Layout& layout, bool as_half) {
  const std::string key = key_of(device) + text("texture {} {}", name_of(layout), as_half);
  return node->attachments
      .get<Resident>(key,
                     [&] {
                       const graph::HostPtr values = graph::fold(node);
                       const auto storage = kernels::storage_for(
                           node->shape, node->type, as_half && !overflows_half(*values), device.capabilities());
                       TexturePtr texture = device.service<TexturePool>().lease(storage, layout.extent());
                       upload(*values, layout, *texture);
                       return std::make_shared<Resident>(Resident{std::move(texture), layout});
                     })
      ->texture;
}

std::shared_ptr<const gl::Buffer> uploaded(gl::Device& device, const graph::NodePtr& node,
                                           const kernels::WeightBlock& block) {
  const std::string key = key_of(device) + text("block {} {}", block.lane_axis(), block.slices());
  return node->attachments.get<gl::Buffer>(key, [&] {
    graph::HostPtr values = graph::fold(node);
    if (values->type() != DataType::float32) {
      values = std::make_shared<graph::HostData>(values->converted(DataType::float32));
    }
    const std::vector<float> packed = block.pack(values->data<float>());
    return std::make_shared<gl::Buffer>(gl::Buffer::uniforms(device, packed.size() * sizeof(float), packed.data()));
  });
}

}  // namespace gltensor::runtime
