#include "runtime/resident.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/packing.h"

namespace gltensor::runtime {
namespace {

gl::Readback read_now(const Resident& resident, Extent extent) {
  constexpr std::size_t kFewTexels = 4096;
  const bool is_small = extent.layers == 1 && extent.texels() <= kFewTexels;
  return {*resident.texture, extent, is_small ? gl::Route::direct : gl::Route::pixel_buffer};
}

/// `halves` were converted from `floats`.
void saturate(HostData& halves, const HostData& floats) {
  constexpr std::uint16_t kInfinity = 0x7c00;
  const std::span values(halves.data<half>(), halves.size());
  const auto is_infinite = [](half value) { return (value.bits() & 0x7fff) == kInfinity; };
  // Counting has no branch, and so is several times as quick as searching.
  if (std::count_if(values.begin(), values.end(), is_infinite) == 0) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_infinite(values[i]) && std::isfinite(floats.data<float>()[i]))
      values[i] = half::from_bits(values[i].bits() - 1);
  }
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
  auto node = std::make_shared<graph::Node>("data", Shape(sizes), holds_words ? DataType::int64 : type,
                                            graph::Data{nullptr, resident, {resident, &resident->layout}, holds_words});
  node->move_to(std::move(device));
  return node;
}

bool is_held_once(const graph::NodePtr& node) {
  if (node.use_count() != 1) return false;
  // Dropping a copy orders this after what other threads did with the node, which reading the count does not.
  graph::NodePtr(node).reset();
  const graph::Data& data = *node->as<graph::Data>();
  return data.resident.use_count() == 2 && data.resident->texture.use_count() == 1;  // its layout is the second
}

void upload(const HostData& values, const compiler::Layout& layout, gl::Texture& texture) {
  const DataType stored = texture.storage().value_type;
  std::optional<HostData> converted;
  if (size_of(stored) != size_of(values.type())) converted = values.converted(stored);
  if (converted && stored == DataType::float16) saturate(*converted, values);
  gl::upload(texture, layout.extent(),
             [&](const TexelView& view) { pack(layout, (converted ? *converted : values).data(), view); });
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
