// What a saved plan needs is read from what it does, so it runs on any device that has enough.
#include <algorithm>

#include "core/format.h"
#include "saved/verify.h"

namespace gltensor::saved {
namespace {

using compiler::Blueprint;

void need(const char* what, std::int64_t wanted, std::int64_t limit) {
  if (wanted > limit)
    fail(ErrorCode::limit_exceeded, "it needs {} {}, and this device's limit is {}", wanted, what, limit);
}

void check_texture(const Blueprint::Texture& texture, const Capabilities& device) {
  need("texels along a texture's side", std::max(texture.extent.width, texture.extent.height), device.max_texture_size);
  need("layers in a texture", texture.extent.layers, device.max_array_layers);
  if (!is_renderable(texture.storage, device))
    fail(ErrorCode::unsupported, "it needs {} textures, which this device cannot draw to", texture.storage);
  if (texture.storage == StorageType::FP16 && device.lossy_halves)
    fail(ErrorCode::unsupported, "it needs FP16 textures, which lose subnormals or infinities on this device");
}

void check_pass(const Blueprint& blueprint, const Blueprint::Pass& pass, const Capabilities& device) {
  const KernelCode& shader = blueprint.shaders[pass.shader];
  need("inputs to a shader", std::ssize(pass.sources), device.max_inputs);
  need("outputs of a shader", shader.first_output + shader.outputs, device.max_outputs);
  need("bytes in a uniform block", static_cast<std::int64_t>(shader.block_bytes), device.max_uniform_block_size);
  need("uniform vectors", shader.constant_vectors, device.max_uniform_vectors);
  if (pass.follows_barrier || blueprint.tensors[pass.output].layout.corner) {
    if (!device.texture_barriers) fail(ErrorCode::unsupported, "it needs texture barriers, which this device lacks");
    need("outputs of a shader", blueprint.texture_of(pass.output).extent.layers, device.max_outputs);
  }
  for (const compiler::Launch& launch : pass.launches) {
    if (launch.weights_offset % device.uniform_offset_alignment == 0) continue;
    fail(ErrorCode::unsupported, "it has weights at byte {} of a uniform buffer, and this device takes multiples of {}",
         launch.weights_offset, device.uniform_offset_alignment);
  }
}

void check_blueprint(const Blueprint& blueprint, const Capabilities& device) {
  if (blueprint.prelude) check_blueprint(*blueprint.prelude, device);
  for (const Blueprint::Texture& texture : blueprint.textures) check_texture(texture, device);
  for (const Blueprint::Pass& pass : blueprint.passes) check_pass(blueprint, pass, device);
  // An input in another layout is drawn into the plan's.
  for (const std::optional<std::size_t>& input : blueprint.inputs)
    need("outputs of a shader", input ? blueprint.tensors[*input].layout.planes() : 0, device.max_outputs);
}

}  // namespace

void check_needs(const compiler::PlanContents& contents, const Capabilities& device) {
  try {
    for (const compiler::Segment& segment : contents.segments) {
      if (segment.whole) check_blueprint(*segment.whole, device);
      if (!segment.tiling) continue;
      for (const compiler::Tiling::Kind& kind : segment.tiling->kinds) check_blueprint(kind.blueprint, device);
    }
  } catch (const Error& error) {
    fail(error.code(), "{}. It was compiled for {}; compile it for this device, or for the target \"minimal\"",
         error.what(), in_quotes(contents.target));
  }
}

}  // namespace gltensor::saved
