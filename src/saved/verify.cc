#include "saved/verify.h"

#include <algorithm>
#include <utility>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::saved {
namespace {

using compiler::Blueprint;
using compiler::kLanes;
using compiler::Layout;
using compiler::Port;
using compiler::Script;
using compiler::Segment;
using compiler::Tiling;

// No device comes near these, and no product of them overflows.
constexpr std::int64_t kLongestSide = 1 << 20;
constexpr std::int64_t kMostLayers = 1 << 16;
constexpr std::int64_t kMostPlanes = 64;
constexpr double kMostWork = 0x1p61;

bool is_within(std::int64_t value, std::int64_t low, std::int64_t high) { return value >= low && value <= high; }

template <class List>
const auto& element_of(const List& list, std::size_t index) {
  require(index < list.size(), "it refers to a part that it does not have");
  return list[index];
}

void verify_values(const graph::ValuesPtr& values, const Shape& shape) {
  require(values && std::cmp_equal(values->size(), shape.elements()), "a constant has the wrong size");
}

void verify_layout(const Layout& layout) {
  const int rank = layout.shape.rank();
  const auto is_side = [](std::int64_t tiles, std::int64_t size) {
    return tiles >= 1 && size >= 1 && tiles * size <= kLongestSide;
  };
  require(layout.shape.elements() > 0 && is_within(layout.lane_axis, std::min(rank - 1, 0), rank - 1) &&
              is_within(layout.plane_axis, -1, rank - 1) && (layout.plane_axis != layout.lane_axis || rank == 0) &&
              is_within(layout.cell.pixels, 1, layout.plane_axis < 0 ? 1 : kMostPlanes) &&
              is_within(layout.cell.slices, 1, kMostPlanes) && is_within(layout.pages, 1, kMostLayers) &&
              is_side(layout.across, layout.tile_width) && is_side(layout.down, layout.tile_height) &&
              (layout.is_atlas || (layout.tile_width == 1 && layout.tile_height == 1)) &&
              is_within(layout.spare_columns, 0, layout.tile_width - 1) &&
              is_within(layout.spare_rows, 0, layout.tile_height - 1),
          "a layout is impossible");
  require(layout.tiles() <= std::int64_t{layout.across} * layout.down * layout.pages &&
              product_of(layout.counts(true)) <= std::int64_t{layout.columns()} * layout.rows(),
          "a tensor does not fit its layout");
}

void verify_texture(const Blueprint& blueprint, const Blueprint::Texture& texture) {
  const auto [width, height, layers] = texture.extent;
  require(is_within(width, 1, kLongestSide) && is_within(height, 1, kLongestSide) && is_within(layers, 1, kMostLayers),
          "a texture's size is impossible");
  if (const auto* packed = std::get_if<compiler::PackedPtr>(&texture.contents)) {
    const std::int64_t texels = std::int64_t{width} * height * layers;
    require(texels * storage_of(texture.storage).texel_bytes() == (*packed)->bytes.size(),
            "weights do not fill their texture");
  } else if (const auto* result = std::get_if<Blueprint::Precomputed>(&texture.contents)) {
    require(blueprint.prelude && result->output < blueprint.prelude->outputs.size(),
            "a result of its prelude is missing");
  }
}

void verify_tensor(const Blueprint& blueprint, const Blueprint::StoredTensor& tensor) {
  const Layout& layout = tensor.layout;
  verify_layout(layout);
  const Extent& room = element_of(blueprint.textures, tensor.texture).extent;
  const compiler::Corner corner = layout.corner.value_or(compiler::Corner{});
  require(is_within(corner.x, 0, room.width - layout.extent().width) &&
              is_within(corner.y, 0, room.height - layout.extent().height) &&
              layout.first_layer() + layout.extent().layers <= room.layers && (!layout.corner || layout.pages == 1),
          "a tensor does not fit its texture");
}

void verify_pass(const Blueprint& blueprint, const Blueprint::Pass& pass) {
  const KernelCode& shader = element_of(blueprint.shaders, pass.shader);
  const Layout& layout = element_of(blueprint.tensors, pass.output).layout;
  for (const std::size_t source : pass.sources) element_of(blueprint.tensors, source);
  require(pass.sources.size() == shader.half_inputs.size() && shader.first_output == layout.first_layer() &&
              shader.outputs == layout.planes() && pass.block.has_value() == (shader.block_bytes > 0) &&
              std::ssize(pass.constants) == std::int64_t{shader.constant_vectors} * kLanes,
          "a pass does not suit its shader");
  const Blueprint::Texture& target = blueprint.texture_of(pass.output);
  require(std::holds_alternative<Blueprint::Scratch>(target.contents) ||
              std::holds_alternative<Blueprint::Output>(target.contents),
          "a pass writes to what it may only read");
  const std::size_t weights = pass.block ? element_of(blueprint.blocks, *pass.block).bytes() : 0;
  require(!pass.launches.empty() && pass.launches[0].page == 0 && shader.block_bytes <= weights,
          "a draw is impossible");
  int page = 0;
  for (const auto& [region, next_page, offset, work] : pass.launches) {
    require(is_within(next_page, page, std::min(page + 1, layout.pages - 1)) && work >= 0 &&
                offset <= weights - shader.block_bytes && region.x >= 0 && region.y >= 0 &&
                is_within(region.width, 1, target.extent.width - region.x) &&
                is_within(region.height, 1, target.extent.height - region.y),
            "a draw is impossible");
    page = next_page;
  }
}

/// A tensor that the host packs or unpacks, and whose texture each run supplies.
template <class Holds>
void verify_end(const Blueprint& blueprint, std::size_t index, std::vector<int>& uses) {
  const auto& [layout, type, texture, holds_words] = element_of(blueprint.tensors, index);
  const Storage& storage = storage_of(blueprint.textures[texture].storage);
  const DataType integers = size_of(type) == 1 ? DataType::uint8 : DataType::int32;
  const Shape& shape = layout.shape;
  require(std::holds_alternative<Holds>(blueprint.textures[texture].contents) && ++uses[texture] == 1 &&
              !layout.corner && layout.extent() == blueprint.textures[texture].extent &&
              (is_floating(type) ? is_floating(storage.value_type) : storage.value_type == integers) &&
              (storage.channels == kLanes ||
               (shape.rank() == 3 && shape[2] == storage.channels && layout == compiler::picture_layout(shape))) &&
              (!holds_words || (type == DataType::int32 && shape.rank() > 0 && shape[-1] % 2 == 0)),
          "an input or an output does not suit its texture");
}

/// Returns its work.
double verify_blueprint(const Blueprint& blueprint) {
  require(!blueprint.prelude || blueprint.prelude->inputs.empty(), "a prelude has inputs");
  double work = blueprint.prelude ? verify_blueprint(*blueprint.prelude) : 0;
  for (const KernelCode& shader : blueprint.shaders) {
    require(is_within(shader.outputs, 1, kMostPlanes) && is_within(shader.first_output, 0, 1) &&
                is_within(shader.constant_vectors, 0, kLongestSide),
            "a shader is impossible");
  }
  for (const Blueprint::Texture& texture : blueprint.textures) verify_texture(blueprint, texture);
  for (const Blueprint::StoredTensor& tensor : blueprint.tensors) verify_tensor(blueprint, tensor);
  for (const Blueprint::Pass& pass : blueprint.passes) {
    verify_pass(blueprint, pass);
    for (const compiler::Launch& launch : pass.launches) work += static_cast<double>(launch.work);
  }
  std::vector<int> uses(blueprint.textures.size());
  for (const std::optional<std::size_t>& input : blueprint.inputs) {
    if (input) verify_end<Blueprint::Input>(blueprint, *input, uses);
  }
  for (const std::size_t output : blueprint.outputs) verify_end<Blueprint::Output>(blueprint, output, uses);
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const auto& contents = blueprint.textures[i].contents;
    require(uses[i] == 1 || !(std::holds_alternative<Blueprint::Input>(contents) ||
                              std::holds_alternative<Blueprint::Output>(contents)),
            "a texture is for an input or an output that it does not have");
  }
  return work;
}

void verify_inputs(const Blueprint& blueprint, const std::vector<Port>& ports) {
  require(blueprint.inputs.size() == ports.size(), "the inputs of two of its parts differ");
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const std::optional<std::size_t>& input = blueprint.inputs[i];
    if (!input) continue;
    const Blueprint::StoredTensor& tensor = blueprint.tensors[*input];
    const bool has_words = ports[i].type == DataType::int64;
    require(tensor.type == (has_words ? DataType::int32 : ports[i].type) &&
                tensor.layout.shape == (has_words ? graph::shape_of_words(ports[i].shape) : ports[i].shape),
            "the inputs of two of its parts differ");
  }
}

/// Its shape is only good for its number of elements.
Port output_of(const Blueprint& blueprint, std::size_t output) {
  const Blueprint::StoredTensor& tensor = blueprint.tensors[element_of(blueprint.outputs, output)];
  return tensor.holds_words ? Port{{tensor.layout.shape.elements() / 2}, DataType::int64}
                            : Port{tensor.layout.shape, tensor.type};
}

void verify_output(const Port& made, const Port& wanted) {
  require(made.type == wanted.type && made.shape.elements() == wanted.shape.elements(),
          "the outputs of two of its parts differ");
}

Port part_of(const Port& whole, const graph::Box& box) {
  bool is_inside = count_of(box.start) == whole.shape.rank() && box.size.size() == box.start.size();
  for (int axis = 0; is_inside && axis < whole.shape.rank(); ++axis)
    is_inside = box.start[axis] >= 0 && is_within(box.size[axis], 1, whole.shape[axis] - box.start[axis]);
  require(is_inside, "a tile lies outside its tensor");
  return {Shape(box.size), whole.type};
}

/// Returns its work.
double verify_tiling(const Tiling& tiling, const std::vector<Port>& inputs) {
  require(!tiling.kinds.empty(), "it has no tiles");
  double work = 0;
  for (const Tiling::Kind& kind : tiling.kinds) {
    require(!kind.tiles.empty(), "it has no tiles");
    work += verify_blueprint(kind.blueprint) * static_cast<double>(kind.tiles.size());
    for (const Tiling::Tile& tile : kind.tiles) {
      std::vector<Port> feeds;
      for (const auto& [input, leaf, box] : tile.feeds) {
        require(input || leaf, "a tile has nothing to read");
        feeds.push_back(part_of(input ? element_of(inputs, *input) : Port{leaf->shape, leaf->type}, box));
      }
      verify_inputs(kind.blueprint, feeds);
      for (std::size_t i = 0; i < tiling.outputs.size(); ++i)
        verify_output(output_of(kind.blueprint, i), part_of(tiling.outputs[i], element_of(tile.outputs, i)));
    }
  }
  return work;
}

/// Returns its work.
double verify_segment(const Segment& segment) {
  require(!segment.whole || !segment.tiling, "a segment is both whole and in tiles");
  const double work = segment.whole    ? verify_blueprint(*segment.whole)
                      : segment.tiling ? verify_tiling(*segment.tiling, segment.inputs)
                                       : 0;
  if (segment.whole) verify_inputs(*segment.whole, segment.inputs);
  for (const auto& [port, constant, index] : segment.outputs) {
    if (!constant && segment.whole) {
      verify_output(output_of(*segment.whole, index), port);
    } else if (!constant && segment.tiling) {
      verify_output(element_of(segment.tiling->outputs, index), port);
    } else {
      verify_values(constant, port.shape);
      verify_output({port.shape, constant->type()}, port);
    }
  }
  for (const Segment::Indices& indices : segment.indices) {
    element_of(segment.inputs, indices.input);
    const auto is_size = [](std::int64_t size) { return size >= 0; };
    require(!indices.sizes.empty() && std::all_of(indices.sizes.begin(), indices.sizes.end(), is_size),
            "indices have no bounds");
  }
  return work;
}

bool has_its_operands(const Script::Step& step, const std::vector<Segment>& segments, std::size_t steps) {
  switch (step.action) {
    case Script::Action::run: return step.to.size() == element_of(segments, step.target).outputs.size();
    case Script::Action::move: return step.to.size() == step.from.size();
    case Script::Action::jump: return step.target <= steps && step.from.size() <= 1 && step.to.empty();
    case Script::Action::count: break;
  }
  return step.target <= steps && step.from.size() == 2 && step.to.size() == 1;
}

void verify_script(const Script& script, const compiler::PlanContents& contents) {
  const auto verify_slot = [&](std::size_t slot) {
    require(slot < script.slots, "it refers to a slot that it does not have");
  };
  std::size_t filled = contents.inputs.size() + script.constants.size();
  for (const Script::Constant& constant : script.constants) {
    verify_slot(constant.slot);
    verify_values(constant.values, constant.shape);
  }
  for (const Script::Step& step : script.steps) {
    require(has_its_operands(step, contents.segments, script.steps.size()), "a step is impossible");
    std::for_each(step.from.begin(), step.from.end(), verify_slot);
    std::for_each(step.to.begin(), step.to.end(), verify_slot);
    filled += step.to.size();
  }
  require(script.slots >= contents.inputs.size() && script.slots <= filled, "it has the wrong number of slots");
  require(script.results.size() == contents.outputs.size(), "the outputs of two of its parts differ");
  for (const Script::Result& result : script.results) {
    verify_slot(result.slot);
    verify_slot(result.count.value_or(0));
    require(result.axis >= 0, "an axis is negative");
  }
}

}  // namespace

void require(bool is_sound, const char* fault) {
  if (!is_sound) throw Error(ErrorCode::bad_file, fault);
}

void verify(const compiler::PlanContents& contents) {
  double work = 0;
  for (const Segment& segment : contents.segments) work += verify_segment(segment);
  require(work <= kMostWork, "its work is impossible");
  for (const TensorInfo& input : contents.inputs) static_cast<void>(input.shape());
  for (const auto& [input, values] : contents.settings)
    verify_values(values, element_of(contents.inputs, input).shape());
  if (contents.script) return verify_script(*contents.script, contents);
  require(contents.segments.size() == 1 && contents.segments[0].outputs.size() == contents.outputs.size(),
          "the outputs of two of its parts differ");
  for (std::size_t i = 0; i < contents.outputs.size(); ++i) {
    const Port& port = contents.segments[0].outputs[i].port;
    require(port.shape == contents.outputs[i].shape() && port.type == contents.outputs[i].type,
            "the outputs of two of its parts differ");
  }
}

}  // namespace gltensor::saved
