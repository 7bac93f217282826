#include "gltensor/runtime/explain.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/listings.h"
#include "compiler/tiling.h"
#include "gl/glsl/kernel_frame.h"
#include "runtime/pass_info.h"
#include "runtime/plan_graph.h"
#include "runtime/resident.h"

namespace gltensor {
namespace {

using compiler::Blueprint;

/// The compiler does not look into a texture that exists already.
void correct_borrowed(Blueprint& blueprint) {
  for (Blueprint::Texture& texture : blueprint.textures) {
    const auto* borrowed = std::get_if<Blueprint::Borrowed>(&texture.contents);
    if (!borrowed) continue;
    texture.storage = borrowed->resident->texture->storage().type;
    texture.extent = borrowed->resident->texture->extent();
  }
}

/// Writes the driver's text of each shader, once for each combination of storages that it meets.
class ProgramWriter {
 public:
  ProgramWriter(const Blueprint& blueprint, const Target& target) : blueprint_(blueprint), target_(target) {}

  std::size_t program_of(const Blueprint::Pass& pass) {
    gl::glsl::Specialization wanted;
    for (const std::size_t source : pass.sources) {
      const Blueprint::Texture& texture = blueprint_.texture_of(source);
      wanted.inputs.push_back({gl::glsl::read_as(storage_of(texture.storage)), texture.extent.layers > 1});
    }
    const compiler::Layout& layout = blueprint_.tensors[pass.output].layout;
    wanted.outputs.assign(layout.first_layer() + layout.planes(),
                          gl::glsl::written_as(storage_of(blueprint_.texture_of(pass.output).storage)));
    auto& known = written_[pass.shader];
    for (const auto& [specialization, program] : known) {
      if (specialization == wanted) return program;
    }
    programs_.push_back(
        gl::glsl::framed(blueprint_.shaders[pass.shader], wanted, gl::glsl::kernel_adaptations(target_.traits, false)));
    return known.emplace_back(std::move(wanted), programs_.size() - 1).second;
  }

  std::vector<std::string> take() { return std::move(programs_); }

 private:
  const Blueprint& blueprint_;
  const Target& target_;
  std::unordered_map<std::size_t, std::vector<std::pair<gl::glsl::Specialization, std::size_t>>> written_;
  std::vector<std::string> programs_;
};

std::size_t bytes_of_tensor(const Blueprint& blueprint, std::size_t tensor) {
  return blueprint.tensors[tensor].layout.extent().texels() *
         storage_of(blueprint.texture_of(tensor).storage).texel_bytes();
}

PassReport report_on(const Blueprint& blueprint, const Blueprint::Pass& pass) {
  const compiler::Layout& layout = blueprint.tensors[pass.output].layout;
  PassReport report{runtime::info_of(pass, layout.shape)};
  report.stored_because = to_string(pass.stop);
  report.layout = to_string(layout);
  report.texture = to_string(blueprint.texture_of(pass.output));
  report.variant = describe_variant(blueprint, pass);
  report.bytes_read = pass.block ? blueprint.blocks[*pass.block].bytes() : 0;
  for (const std::size_t source : pass.sources) report.bytes_read += bytes_of_tensor(blueprint, source);
  report.bytes_written = bytes_of_tensor(blueprint, pass.output);
  for (const compiler::Launch& launch : pass.launches)
    report.fragments += std::int64_t{launch.region.width} * launch.region.height;
  report.steps = pass.steps;
  return report;
}

}  // namespace

PlanReport explain(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const Capabilities& device,
                   const PlanOptions& options) {
  runtime::check_limits("explain", device);
  const Target target{device};
  PlanReport report;
  const auto note = [&](std::string_view graph_pass, std::string listing) {
    report.listings.push_back({std::string(graph_pass), std::move(listing)});
  };
  compiler::Graph graph = runtime::PlanGraph(inputs, outputs, device).graph;
  if (options.max_bytes > 0) {
    const auto compiled = compile_within_budget(graph, target, {options});
    if (const auto* tiling = std::get_if<compiler::Tiling>(&compiled))
      std::tie(graph, report.tiles, report.gpu_bytes) =
          std::tuple(tiling->kinds[0].graph, tiling->tiles(), tiling->gpu_bytes);
  }
  Blueprint blueprint = compiler::compile(graph, target, {options}, note);
  correct_borrowed(blueprint);

  ProgramWriter writer(blueprint, target);
  for (const Blueprint::Pass& pass : blueprint.passes) {
    report.passes.push_back(report_on(blueprint, pass));
    if (!pass.filter) report.passes.back().program = writer.program_of(pass);
  }
  report.programs = writer.take();
  report.gpu_bytes = std::max(report.gpu_bytes, blueprint.gpu_bytes());
  return report;
}

}  // namespace gltensor
