#include "runtime/executable.h"

#include <algorithm>
#include <set>
#include <utility>

namespace gltensor::runtime {
namespace {

// Frames in flight whose outputs the plan keeps textures for. Any more come from the context's pool.
constexpr std::size_t kMostOutputSets = 4;

}  // namespace

const compiler::Layout* Executable::input_layout(std::size_t input) const {
  const std::optional<std::size_t> tensor = inputs_[input];
  return tensor ? &tensors_[*tensor].layout : nullptr;
}

TexturePtr Executable::lease_for(std::size_t tensor) const {
  return device_.service<TexturePool>().lease(storages_[tensors_[tensor].texture], tensors_[tensor].layout.extent());
}

TexturePtr Executable::output_texture(std::size_t output) {
  std::vector<TexturePtr>& spares = spare_outputs_[output];
  const auto unheld =
      std::find_if(spares.begin(), spares.end(), [](const TexturePtr& t) { return t.use_count() == 1; });
  if (unheld != spares.end()) return *unheld;
  TexturePtr texture = lease_for(outputs_[output]);
  if (spares.size() < kMostOutputSets) spares.push_back(texture);
  return texture;
}

Pass::Sources Executable::sources_of(const Pass& pass) {
  Pass::Sources sources;
  sources.reserve(pass.spec().sources.size());
  for (const std::size_t source : pass.spec().sources) sources.push_back(texture_of(source).get());
  return sources;
}

void Executable::drop_ends() {
  running_ = false;
  for (const std::size_t output : outputs_) texture_of(output).reset();
  for (const std::optional<std::size_t>& input : inputs_) {
    if (input) texture_of(*input).reset();
  }
}

void Executable::check_destinations(const std::vector<TexturePtr>& destinations) {
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    for (const TexturePtr& other : textures_) {
      if (destinations[i] && &other != &texture_of(outputs_[i]) && other->name() == destinations[i]->name()) {
        fail(ErrorCode::feedback_loop, "the texture for output {} is also an input or another output", i);
      }
    }
  }
}

std::size_t Executable::gpu_bytes() const {
  std::set<const gl::Texture*> textures;
  std::set<const gl::Buffer*> buffers;
  for (const TexturePtr& texture : textures_) textures.insert(texture.get());
  for (const TexturePtr& texture : staging_) textures.insert(texture.get());
  for (const std::vector<TexturePtr>& spares : spare_outputs_) {
    for (const TexturePtr& spare : spares) textures.insert(spare.get());
  }
  for (const Pass& pass : passes_) buffers.insert(pass.weights());
  std::size_t bytes = 0;
  for (const gl::Texture* texture : textures) bytes += texture ? texture->bytes() : 0;
  for (const gl::Buffer* buffer : buffers) bytes += buffer ? buffer->size() : 0;
  return bytes;
}

Executable::Run::Run(Executable& executable) : executable_(&executable) {
  if (std::exchange(executable.running_, true)) fail(ErrorCode::invalid_state, "the plan has a run that is not done");
}

// It delegates, so that the destructor runs if it throws.
Executable::Run::Run(Executable& executable, const std::function<TexturePtr(std::size_t input)>& texture_of_input,
                     const std::vector<TexturePtr>& destinations)
    : Run(executable) {
  for (std::size_t i = 0; i < executable.inputs_.size(); ++i) {
    if (const std::optional<std::size_t> input = executable.inputs_[i]) {
      inputs_.push_back({executable.texture_of(*input) = texture_of_input(i), {}});
    }
  }
  for (std::size_t i = 0; i < executable.outputs_.size(); ++i) {
    const bool is_given = i < destinations.size() && destinations[i];
    executable.texture_of(executable.outputs_[i]) = is_given ? destinations[i] : executable.output_texture(i);
  }
  executable.check_destinations(destinations);
  if (!executable.prepared_) executable.prepare_passes();
}

Executable::Run::Run(Run&& other) noexcept
    : executable_(std::exchange(other.executable_, nullptr)),
      inputs_(std::move(other.inputs_)),
      pass_(other.pass_),
      cursor_(other.cursor_) {}

Executable::Run::~Run() {
  if (executable_) executable_->drop_ends();
}

bool Executable::Run::advance(std::int64_t work, const PassRunner& runner) {
  Executable& executable = *executable_;
  for (const Resident& resident : executable.borrowed_) resident.check_unchanged();
  for (const Resident& resident : inputs_) resident.check_unchanged();
  Pass::Budget budget{work};
  // Each flush leaves a gap in the GPU's work, so they get ever rarer.
  std::size_t next_flush = pass_ + 2;
  for (; pass_ < executable.passes_.size(); ++pass_) {
    if (pass_ == next_flush && executable.device_.traits().waits_for_flush) {
      executable.device_.flush();
      next_flush = pass_ * 2;
    }
    const Pass& pass = executable.passes_[pass_];
    bool done = false;
    const auto draw = [&] {
      done = pass.run(executable.sources_of(pass), *executable.texture_of(pass.spec().output), cursor_, budget);
    };
    blame(pass.spec().name, [&] { runner ? runner(draw) : draw(); });
    if (!done) break;
    cursor_ = {};
  }
  executable.device_.check("running a plan");
  return pass_ == executable.passes_.size();
}

std::vector<graph::NodePtr> Executable::Run::outputs() const {
  std::vector<graph::NodePtr> outputs;
  for (const std::size_t output : executable_->outputs_) {
    const compiler::Blueprint::StoredTensor& tensor = executable_->tensors_[output];
    const TexturePtr& texture = executable_->texture_of(output);
    // Floats that went into an 8-bit texture are bytes now.
    const DataType stored = texture->storage().value_type;
    const DataType type = is_floating(tensor.type) && !is_floating(stored) ? stored : tensor.type;
    outputs.push_back(resident_node(texture, tensor.layout, type, tensor.holds_words));
  }
  return outputs;
}

}  // namespace gltensor::runtime
