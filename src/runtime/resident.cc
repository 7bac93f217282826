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

graph::NodePtr resident_node(TexturePtr texture, const compiler::Layout& layout, DataType type, bool holds_words) {
  std::shared_ptr<gl::Device> device = texture->device().shared_from_this();
  const auto resident = std::make_shared<Resident>(Resident{std::move(texture), layout});
  graph::Sizes sizes = graph::sizes_of(layout.shape);
  if (holds_words) sizes.back() /= 2;
  return graph::data_on(std::move(device), Shape(sizes), holds_words ? DataType::int64 : type,
                        {nullptr, resident, {resident, &resident->layout}, holds_words});
}

bool is_held_once(const graph::NodePtr& node) {
  if (node.use_count() != 1) return false;
  // Dropping a copy orders this after what other threads did with the node, which reading the count does not.
  graph::NodePtr(node).reset();
  const graph::Data& data = *node->as<graph::Data>();
  return data.resident.use_count() == 2 && data.resident->texture.use_count() == 1;  // its layout is the second
}

void upload(const HostData& values, const compiler::Layout& layout, gl::Texture& texture) {
  gl::upload(texture, layout.extent(), [&](const TexelView& view) { pack(layout, values, view); });
}

HostData download(const graph::Node& node) {
  const Resident& resident = *resident_of(node);
  resident.check_unchanged();
  return collect(read_now(resident, resident.layout.extent()), resident.layout, node.type, node.shape.elements());
}

HostData collect(const gl::Readback& read, const compiler::Layout& layout, DataType type, std::int64_t elements) {
  const bool holds_words = layout.shape.elements() != elements;
  HostData values(holds_words || size_of(read.type()) == size_of(type) ? type : read.type(), elements);
  read.collect([&](const ConstTexelView& view) { unpack(layout, view, values.data()); });
  return values.type() == type ? std::move(values) : values.converted(type);
}

void await_first_element(const Resident& resident) {
  read_now(resident, {1, 1}).collect([](const ConstTexelView& /*texel*/) {});
}

}  // namespace gltensor::runtime
