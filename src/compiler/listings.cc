#include "compiler/listings.h"

#include <array>
#include <unordered_set>

#include "core/format.h"
#include "core/lines.h"

namespace gltensor::compiler {

std::string to_string(const Layout& layout) {
  std::string words = layout.is_atlas ? text("atlas of {}x{} tiles, {} by {}", layout.tile_width, layout.tile_height,
                                             layout.across, layout.down)
                                      : text("flat, {} by {}", layout.across, layout.down);
  if (layout.pages > 1) words += text(", {} pages", layout.pages);
  if (layout.lane_axis >= 0) words += text(", lanes on axis {}", layout.lane_axis);
  if (layout.planes() > 1) words += text(", cell {}x{}", layout.cell.pixels, layout.cell.slices);
  if (layout.plane_axis >= 0) words += text(", pixels on axis {}", layout.plane_axis);
  return words;
}

std::string to_string(const Blueprint::Texture& texture) {
  const Extent& extent = texture.extent;
  return text("{} {}x{}{}", texture.storage, extent.width, extent.height,
              extent.layers > 1 ? text("x{}", extent.layers) : "");
}

std::string describe_variant(const Blueprint& blueprint, const Blueprint::Pass& pass) {
  if (pass.variant.empty()) return "";
  const CellShape& cell = blueprint.tensors[pass.output].layout.cell;
  const std::string taken =
      text("{} {}x{}{}", pass.block ? "block" : "texture", cell.pixels, cell.slices, pass.long_steps ? "" : " short");
  return taken == pass.variant ? taken : text("{}: {}", pass.variant, taken);
}

std::string list_graph(const Compilation& compilation, graph::Printer& printer) {
  return printer.print_graph(compilation.graph.outputs);
}

std::string list_stages(const Compilation& compilation, graph::Printer& printer) {
  std::string lines;
  for (const graph::Stage& stage : compilation.stages) lines += printer.print_stage(stage);
  return lines;
}

std::string list_precisions(const Compilation& compilation, graph::Printer& printer) {
  std::string lines;
  std::unordered_set<const graph::Node*> seen;
  const auto add = [&](const graph::NodePtr& node) {
    if (node->type == DataType::float32 && compilation.exact.count(node.get()) != 0 && seen.insert(node.get()).second)
      lines += text("{} stays float32\n", printer.name_of(node));
  };
  for (const graph::Stage& stage : compilation.stages) {
    for (const graph::NodePtr& source : stage.sources) add(source);
    add(stage.output);
  }
  return lines;
}

std::string list_layouts(const Compilation& compilation, graph::Printer& printer) {
  std::string lines;
  std::unordered_set<const graph::Node*> seen;
  const auto add = [&](const graph::NodePtr& node) {
    if (!seen.insert(node.get()).second) return;
    lines += text("{}: {}, {}\n", printer.name_of(node), node->shape, compilation.layouts.at(node.get()));
  };
  for (std::size_t i = 0; i < compilation.stages.size(); ++i) {
    const graph::Stage& stage = compilation.stages[i];
    const std::optional<WeightBlock>& block = compilation.methods[i].block;
    for (int source = 0; source < count_of(stage.sources); ++source) {
      if (!block || block->source() != source) add(stage.sources[source]);
    }
    add(stage.output);
  }
  return lines;
}

std::string list_arenas(const Compilation& compilation, graph::Printer& printer) {
  std::string lines;
  for (std::size_t i = 0; i < compilation.stages.size(); ++i) {
    const graph::NodePtr& output = compilation.stages[i].output;
    if (const std::optional<Corner>& corner = compilation.layouts.at(output.get()).corner) {
      lines += text("{}: at ({}, {}) of arena {}{}\n", printer.name_of(output), corner->x, corner->y, corner->arena,
                    compilation.methods[i].follows_barrier ? ", after a barrier" : "");
    }
  }
  return lines;
}

std::string list_shaders(const Compilation& compilation, graph::Printer& printer) {
  const Blueprint& blueprint = compilation.blueprint;
  std::vector<std::vector<std::string>> users(blueprint.shaders.size());
  for (std::size_t i = 0; i < blueprint.passes.size(); ++i) {
    if (!blueprint.passes[i].filter)
      users[blueprint.passes[i].shader].push_back(printer.name_of(compilation.stages[i].output));
  }
  std::string lines;
  for (std::size_t i = 0; i < blueprint.shaders.size(); ++i) {
    lines += text("shader {}, for {}\n", i, join(users[i]));
    const std::string_view code = blueprint.shaders[i].code;
    for_each_line(code.substr(code.rfind("void compute")),
                  [&](std::string_view line) { lines += text("  {}\n", line); });
  }
  return lines;
}

std::string list_memory(const Compilation& compilation, graph::Printer& printer) {
  constexpr std::array kContents{"scratch", "input", "output", "uploaded", "borrowed", "precomputed", "packed"};
  static_assert(kContents.size() == std::variant_size_v<decltype(Blueprint::Texture::contents)>);
  const Blueprint& blueprint = compilation.blueprint;
  std::vector<std::vector<std::string>> holds(blueprint.textures.size());
  std::vector<bool> seen(blueprint.tensors.size());
  std::string blocks;
  const auto note = [&](std::size_t tensor, const graph::NodePtr& node) {
    if (!seen[tensor]) holds[blueprint.tensors[tensor].texture].push_back(printer.name_of(node));
    seen[tensor] = true;
  };
  for (std::size_t i = 0; i < blueprint.passes.size(); ++i) {
    const Blueprint::Pass& pass = blueprint.passes[i];
    std::vector<graph::NodePtr> sources = compilation.stages[i].sources;
    if (const std::optional<WeightBlock>& block = compilation.methods[i].block; block && pass.block) {
      blocks +=
          text("block {}: {} bytes, for {}\n", *pass.block, block->bytes(), printer.name_of(sources[block->source()]));
      sources.erase(sources.begin() + block->source());
    }
    for (std::size_t k = 0; k < sources.size(); ++k) note(pass.sources[k], sources[k]);
    note(pass.output, compilation.stages[i].output);
  }
  std::string lines;
  for (std::size_t i = 0; i < blueprint.textures.size(); ++i) {
    const Blueprint::Texture& texture = blueprint.textures[i];
    lines += text("texture {}: {}, {} bytes, {}, for {}\n", i, texture, texture.bytes(),
                  kContents[texture.contents.index()], join(holds[i]));
  }
  return lines + blocks;
}

}  // namespace gltensor::compiler
