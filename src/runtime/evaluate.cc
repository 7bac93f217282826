#include "runtime/evaluate.h"

#include "graph/fold.h"
#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/tiled_run.h"
#include "runtime/tuning_cache.h"

namespace gltensor::runtime {

using graph::NodePtr;

std::vector<NodePtr> evaluate(gl::Device& device, const std::vector<NodePtr>& nodes,
                              const std::vector<std::optional<compiler::Layout>>& layouts,
                              const compiler::Tuning& tuning, const std::vector<TexturePtr>& destinations) {
  const compiler::Tuning tuned = device.service<TuningCache>().complete(tuning);
  return run_once(device, compiler::compile({.outputs = nodes, .layouts = layouts}, device.target(), tuned),
                  destinations);
}

std::vector<NodePtr> evaluate_within_budget(gl::Device& device, const std::vector<NodePtr>& nodes,
                                            const PlanOptions& options) {
  const compiler::Tuning tuned = device.service<TuningCache>().complete({options});
  const auto compiled = compile_within_budget({.outputs = nodes}, device.target(), tuned);
  if (const auto* blueprint = std::get_if<compiler::Blueprint>(&compiled)) return run_once(device, *blueprint);
  TiledRun run(device, std::get<compiler::Tiling>(compiled), {options}, {});
  run.advance(INT64_MAX);
  std::vector<NodePtr> results;
  for (std::size_t i = 0; i < nodes.size(); ++i) results.push_back(run.output(i));
  return results;
}

graph::ValuesPtr host_values(const NodePtr& node) {
  NodePtr origin = without_reshape(node);
  if (has_host_values(*origin)) return graph::fold(origin);
  gl::Device& device = *origin->device;
  const gl::Current current(device);
  if (!resident_of(*origin)) origin = evaluate(device, {origin}, {}, {})[0];
  return std::make_shared<graph::Values>(download(*origin));
}

void check_destination(const graph::Node& node, const gl::Texture& texture) {
  const Storage& storage = texture.storage();
  if (node.device && node.device.get() != &texture.device()) {
    fail(ErrorCode::wrong_context, "the texture belongs to another context than the tensor");
  }
  if (const Shape size{texture.extent().height, texture.extent().width, storage.channels}; node.shape != size) {
    fail(ErrorCode::shape_mismatch, "the tensor is {}, but a {}x{} {} texture takes {}", node.shape, size[1], size[0],
         storage.name, size);
  }
  if (is_floating(node.type) ? storage.type == GLTexture::I32 : node.type != storage.value_type) {
    fail(ErrorCode::type_mismatch, "a {} tensor cannot go into a {} texture", node.type, storage.name);
  }
  if (!texture.renderable()) {
    fail(ErrorCode::unsupported, "this device cannot draw to a borrowed {} texture", storage.name);
  }
}

}  // namespace gltensor::runtime
