#include "runtime/evaluate.h"

#include <unordered_set>

#include "graph/fold.h"
#include "graph/fusion.h"
#include "graph/record.h"
#include "runtime/executable.h"

namespace gltensor::runtime {

using graph::NodePtr;

std::vector<NodePtr> evaluate(gl::Device& device, const std::vector<NodePtr>& nodes,
                              const std::vector<std::optional<kernels::Layout>>& layouts, const Tuning& tuning,
                              const std::vector<TexturePtr>& targets) {
  Request request{.layouts = layouts, .tuning = tuning};
  std::unordered_set<const graph::Node*> seen;
  for (const NodePtr& node : nodes) {
    const bool own_pass = !graph::is_leaf(*node, false) && seen.insert(node.get()).second;
    request.outputs.push_back(own_pass ? node : copy_of(device, node, false));
  }
  Executable executable(device, request);
  Executable::Run run(executable, {}, targets);
  run.advance(INT64_MAX);
  return run.outputs();
}

graph::HostPtr host_values(const NodePtr& node) {
  NodePtr origin = without_reshape(node);
  if (has_host_values(*origin)) return graph::fold(origin);
  gl::Device& device = *device_of(*origin);
  const gl::Current current(device);
  if (!resident_of(*origin)) origin = evaluate(device, {origin}, {}, {})[0];
  return std::make_shared<graph::HostData>(download(*resident_of(*origin), origin->type));
}

NodePtr copy_of(gl::Device& device, const NodePtr& node, bool varies) {
  const auto copy = graph::copy_of(node);
  copy->context = device.shared_from_this();
  copy->varies = copy->varies || varies;
  return copy;
}

void check_target(const graph::Node& node, const gl::Texture& texture) {
  const gl::Storage& storage = texture.storage();
  if (device_of(node) && device_of(node) != &texture.device()) {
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
