// The part of Executable that makes a blueprint's GL objects.
#include <algorithm>
#include <numeric>

#include "runtime/executable.h"
#include "runtime/kernel_cache.h"
#include "runtime/upload.h"

namespace gltensor::runtime {
namespace {

using compiler::Blueprint;

/// Runs `make`. If that runs out of memory, the weights that it did upload do not stay with their tensors.
template <class Make>
auto or_drop_uploads(const gl::Device& device, const Blueprint& blueprint, const Make& make) {
  try {
    return make();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) drop_uploads(device, blueprint);
    throw;
  }
}

}  // namespace

Executable::Executable(gl::Device& device, const Blueprint& blueprint)
    : device_(device),
      tensors_(blueprint.tensors),
      inputs_(blueprint.inputs),
      outputs_(blueprint.outputs),
      staging_(inputs_.size()),
      spare_outputs_(outputs_.size()),
      results_(outputs_.size()) {
  add_passes(blueprint);
  add_textures(blueprint);
}

void Executable::add_passes(const Blueprint& blueprint) {
  std::vector<std::shared_ptr<gl::Filter>> kernels;
  kernels.reserve(blueprint.shaders.size());
  for (const KernelCode& shader : blueprint.shaders) kernels.push_back(device_.service<KernelCache>().get(shader));
  for (const Blueprint::Pass& pass : blueprint.passes) {
    FilterCall call = pass.filter ? *pass.filter
                                  : FilterCall{kernels[pass.shader], std::vector<std::size_t>(pass.sources.size()), {}};
    if (!pass.filter) std::iota(call.slots.begin(), call.slots.end(), 0);
    passes_.emplace_back(pass, tensors_[pass.output].layout, std::move(call),
                         pass.block ? uploaded(device_, blueprint.blocks[*pass.block]) : nullptr);
  }
}

void Executable::add_textures(const Blueprint& blueprint) {
  // First, so that the rest can have the textures of its intermediates.
  const std::vector<graph::NodePtr> precomputed =
      blueprint.prelude ? run_once(device_, *blueprint.prelude) : std::vector<graph::NodePtr>();
  for (const auto& [storage, extent, contents] : blueprint.textures) {
    storages_.push_back(storage);
    is_fixed_.push_back(std::holds_alternative<Blueprint::Scratch>(contents) ||
                        std::holds_alternative<Blueprint::Uploaded>(contents) ||
                        std::holds_alternative<Blueprint::Precomputed>(contents) ||
                        std::holds_alternative<compiler::PackedPtr>(contents));
    TexturePtr& texture = textures_.emplace_back();
    if (const auto* values = std::get_if<Blueprint::Uploaded>(&contents)) {
      texture = uploaded(device_, *values, storage);
    } else if (const auto* packed = std::get_if<compiler::PackedPtr>(&contents)) {
      texture = uploaded(device_, **packed, storage, extent);
    } else if (const auto* borrowed = std::get_if<Blueprint::Borrowed>(&contents)) {
      texture = borrowed_.emplace_back(*borrowed->resident).texture;
    } else if (const auto* result = std::get_if<Blueprint::Precomputed>(&contents)) {
      texture = resident_of(*precomputed[result->output])->texture;
    } else if (std::holds_alternative<Blueprint::Scratch>(contents)) {
      texture = device_.service<TexturePool>().lease(storage, extent);
    }
  }
}

void Executable::make_ready() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::optional<std::size_t> input = inputs_[i];
    if (!input) continue;
    texture_of(*input) = staging_[i] = lease_for(*input);
    // An upload now leaves a pixel buffer of the right size in the pool.
    const Blueprint::StoredTensor& tensor = tensors_[*input];
    upload(HostData(tensor.type, tensor.layout.shape.elements()), tensor.layout, *staging_[i]);
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) take_output(i, nullptr);
  given_.reserve(inputs_.size());
  try {
    prepare_passes();
  } catch (const Error& error) {
    // The plan is worth keeping. Its first run tries again.
    if (error.code() != ErrorCode::not_ready) throw;
  }
  // Poisoning needs framebuffers of its own.
  for (const Pass& pass : passes_) poison(*texture_of(pass.spec().output));
  drop_ends();
}

void Executable::prepare_passes() {
  // All are submitted before any is waited for, so that a driver can compile them side by side.
  for (Pass& pass : passes_) {
    connect(pass);
    blame(pass.spec().name, [&] { pass.submit(); });
  }
  open_passes_.clear();
  const auto is_fixed = [&](std::size_t tensor) { return is_fixed_[tensors_[tensor].texture]; };
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    const Blueprint::Pass& spec = passes_[i].spec();
    const bool for_good = is_fixed(spec.output) && std::all_of(spec.sources.begin(), spec.sources.end(), is_fixed);
    blame(spec.name, [&] { passes_[i].prepare(for_good); });
    if (!for_good) open_passes_.push_back(i);
  }
  prepared_ = true;
}

Executable instantiate(gl::Device& device, const Blueprint& blueprint) {
  return or_drop_uploads(device, blueprint, [&] {
    Executable executable(device, blueprint);
    executable.make_ready();
    return executable;
  });
}

std::vector<graph::NodePtr> run_once(gl::Device& device, const Blueprint& blueprint,
                                     const std::vector<TexturePtr>& destinations) {
  return or_drop_uploads(device, blueprint, [&] {
    Executable executable(device, blueprint);
    Executable::Run run(executable, {}, destinations);
    run.advance(INT64_MAX);
    std::vector<graph::NodePtr> outputs;
    for (std::size_t i = 0; i < blueprint.outputs.size(); ++i) outputs.push_back(run.output(i));
    return outputs;
  });
}

}  // namespace gltensor::runtime
