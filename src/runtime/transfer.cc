#include "runtime/transfer.h"

#include "core/integers.h"
#include "runtime/kernel_cache.h"
#include "runtime/pass.h"
#include "runtime/resident.h"
#include "shaders.h"

namespace gltensor::runtime {
namespace {

using compiler::kLanes;
using compiler::Layout;
using graph::Sizes;

/// A sum in GLSL of the digits of some numbers.
class Digits {
 public:
  /// Adds `(number / unit % count) * factor`.
  void add(std::string_view number, std::int64_t unit, std::int64_t count, std::int64_t factor) {
    if (count > 1) sum_ += text(" + {} / {}u % {}u * {}u", number, unit, count, factor);
  }
  [[nodiscard]] const std::string& sum() const { return sum_; }

 private:
  std::string sum_ = "0u";
};

Sizes strides_of(const Shape& shape) {
  Sizes strides(shape.rank(), 1);
  for (int axis = shape.rank(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

void add_pages(ShaderTags& tags, const std::string& side, const Layout& layout) {
  tags[side + "_PAGE"] = text("{}, {}, {}", layout.across, layout.down, layout.planes());
  tags[side + "_TILE"] = text("{}, {}, {}", layout.tile_width, layout.tile_height, layout.columns());
}

/// From an element's index to its place.
void add_source(ShaderTags& tags, const Layout& layout) {
  const Sizes units = strides_of(layout.shape);
  const Sizes steps = layout.strides();
  Digits tile;
  Digits cell;
  Digits plane;
  Digits lane;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    const std::string at = text("index / {}u % {}u", units[axis], layout.shape[axis]);
    const std::int64_t size = layout.cell_size(axis);
    (layout.is_inner(axis) ? cell : tile).add(at, size, ceil_div(layout.shape[axis], size), steps[axis]);
    if (axis == layout.plane_axis) plane.add(at, 1, layout.cell.pixels, layout.cell.slices);
    if (axis != layout.lane_axis) continue;
    plane.add(at, kLanes, layout.cell.slices, 1);
    lane.add(at, 1, kLanes, 1);
  }
  tags.insert({{"TILE", tile.sum()}, {"CELL", cell.sum()}, {"PLANE", plane.sum()}, {"LANE", lane.sum()}});
  add_pages(tags, "FROM", layout);
}

/// From a place to the index of its element, in a tensor whose axes have these `units`.
void add_destination(ShaderTags& tags, const Layout& layout, const Sizes& units) {
  const Sizes steps = layout.strides();
  Digits index;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    const std::int64_t size = layout.cell_size(axis);
    index.add(layout.is_inner(axis) ? "cell" : "tile", steps[axis], ceil_div(layout.shape[axis], size),
              size * units[axis]);
    if (axis == layout.plane_axis) index.add("plane", layout.cell.slices, layout.cell.pixels, units[axis]);
    if (axis != layout.lane_axis) continue;
    index.add("plane", 1, layout.cell.slices, kLanes * units[axis]);
    index.add("lane", 1, kLanes, units[axis]);
  }
  tags["INDEX"] = index.sum();
  for (int plane = 0; plane < layout.planes(); ++plane) tags["RESULTS"] += text("result{0} = texel_at({0}u);\n", plane);
  add_pages(tags, "TO", layout);
}

/// `node` is the data `origin`, or a reshape of it.
void copy_resident(const TexturePtr& texture, const Layout& layout, const graph::Node& node, const graph::Node& origin,
                   const graph::Box* box) {
  const Resident& source = *resident_of(origin);
  source.check_unchanged();
  const bool has_words = node.type == DataType::int64;
  const Sizes units = strides_of(node.shape);
  std::int64_t first = 0;
  for (int axis = 0; box && axis < node.shape.rank(); ++axis)
    first += box->start[axis] * units[axis] * (has_words ? 2 : 1);

  const bool has_integers = source.texture->storage().type == StorageType::I32;
  ShaderTags tags{{"SCALAR", has_integers ? "int" : "float"},
                  {"VECTOR", has_integers ? "ivec4" : "vec4"},
                  {"AXES", source.texture->is_array() ? "xyz" : "xy"},
                  {"WIDENS", has_words && !origin.as<graph::Data>()->holds_words ? "1" : "0"}};
  add_source(tags, source.layout);
  add_destination(tags, layout, strides_of(has_words ? graph::shape_of_words(node.shape) : node.shape));
  const KernelCode kernel{filled_in(shaders::kTransfer, tags), {false}, 0, layout.planes(), 1};

  gl::Device& device = texture->device();
  compiler::Blueprint::Pass spec{.sources = {0}, .constants = {static_cast<unsigned>(first), 0, 0, 0}};
  constexpr std::int64_t kWorkOfTexel = 64;
  cover_tiles(spec.launches, layout, 0, std::int64_t{layout.across} * layout.down * layout.pages,
              kWorkOfTexel * layout.planes(), device.traits().work_per_submission);
  Pass pass(std::move(spec), layout, {device.service<KernelCache>().get(kernel), {0}, {}}, nullptr);
  pass.set_source(0, source.texture.get());
  pass.set_output(*texture);
  Pass::Cursor cursor;
  Pass::Budget budget{INT64_MAX};
  blame("copy", [&] { pass.run(cursor, budget); });
  device.check("copying a tensor");
}

void upload_input(const HostData& values, const Layout& layout, gl::Texture& texture) {
  if (values.type() != DataType::int64) return upload(values, layout, texture);
  upload(HostData(HostSpan(values.data(), values.size() * 2, DataType::int32)), layout, texture);
}

}  // namespace

void write_input(const TexturePtr& texture, const Layout& layout, const graph::NodePtr& node, const graph::Box* box,
                 const compiler::Tuning& tuning) {
  const graph::Node& origin = *without_reshape(node);
  if (const graph::ValuesPtr values = values_on_host(node)) {
    box ? upload_input(values_in(*values, node->shape, *box), layout, *texture)
        : upload_input(*values, layout, *texture);
  } else if (resident_of(origin)) {
    copy_resident(texture, layout, *node, origin, box);
  } else {
    origin.evaluator->compute_into(texture, layout, node, box, tuning);
  }
}

void check_destination(const compiler::Port& port, const gl::Device* device, const gl::Texture& texture) {
  const Storage& storage = texture.storage();
  if (device && device != &texture.device()) {
    fail(ErrorCode::wrong_context, "the texture belongs to another context than the tensor");
  }
  if (const Shape size{texture.extent().height, texture.extent().width, storage.channels}; port.shape != size) {
    fail(ErrorCode::shape_mismatch, "the tensor is {}, but a {}x{} {} texture takes {}", port.shape, size[1], size[0],
         storage.name, size);
  }
  if (is_floating(port.type) ? storage.type == GLTexture::I32 : port.type != storage.value_type) {
    fail(ErrorCode::type_mismatch, "a {} tensor cannot go into a {} texture", port.type, storage.name);
  }
  if (!texture.renderable()) {
    fail(ErrorCode::unsupported, "this device cannot draw to a borrowed {} texture", storage.name);
  }
}

void write_picture(const TexturePtr& texture, const graph::NodePtr& node) {
  gl::Device& device = texture->device();
  const gl::Current current(device);
  const Layout layout = compiler::picture_layout(node->shape);
  graph::NodePtr origin = without_reshape(node);
  // By way of a texture of its own, since a draw converts to any format.
  if (const graph::ValuesPtr values = values_on_host(node)) {
    const StorageType storage = storage_for(layout, node->type, false, device.capabilities());
    const TexturePtr staging = device.service<TexturePool>().lease(storage, layout.extent());
    upload(*values, layout, *staging);
    origin = resident_node(staging, layout, node->type);
  }
  copy_resident(texture, layout, *node, *origin, nullptr);
}

}  // namespace gltensor::runtime
