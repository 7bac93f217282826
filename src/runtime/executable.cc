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

graph::NodePtr Executable::node_for(std::size_t output, TexturePtr texture) const {
  const compiler::Blueprint::StoredTensor& tensor = tensors_[outputs_[output]];
  // Floats that went into an 8-bit texture are bytes now.
  const DataType stored = texture->storage().value_type;
  const DataType type = is_floating(tensor.type) && !is_floating(stored) ? stored : tensor.type;
  return resident_node(std::move(texture), tensor.layout, type, tensor.holds_words);
}

void Executable::take_output(std::size_t output, const TexturePtr& destination) {
  std::vector<graph::NodePtr>& spares = spare_outputs_[output];
  graph::NodePtr& result = results_[output];
  if (destination) {
    result = node_for(output, destination);
  } else if (const auto unheld = std::find_if(spares.begin(), spares.end(), is_held_once); unheld != spares.end()) {
    result = *unheld;
  } else {
    result = node_for(output, lease_for(outputs_[output]));
    if (spares.size() < kMostOutputSets) spares.push_back(result);
  }
  texture_of(outputs_[output]) = resident_of(*result)->texture;
}

void Executable::connect(Pass& pass) {
  const std::vector<std::size_t>& sources = pass.spec().sources;
  for (std::size_t i = 0; i < sources.size(); ++i) pass.set_source(i, texture_of(sources[i]).get());
  pass.set_output(*texture_of(pass.spec().output));
}

void Executable::drop_ends() {
  running_ = false;
  given_.clear();
  std::fill(results_.begin(), results_.end(), nullptr);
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
  for (const std::vector<graph::NodePtr>& spares : spare_outputs_) {
    for (const graph::NodePtr& spare : spares) textures.insert(resident_of(*spare)->texture.get());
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
      executable.given_.push_back({executable.texture_of(*input) = texture_of_input(i), {}});
    }
  }
  for (std::size_t i = 0; i < executable.outputs_.size(); ++i)
    executable.take_output(i, i < destinations.size() ? destinations[i] : nullptr);
  executable.check_destinations(destinations);
  if (!executable.prepared_) executable.prepare_passes();
  for (const std::size_t pass : executable.open_passes_) executable.connect(executable.passes_[pass]);
}

Executable::Run::Run(Run&& other) noexcept
    : executable_(std::exchange(other.executable_, nullptr)), pass_(other.pass_), cursor_(other.cursor_) {}

Executable::Run::~Run() {
  if (executable_) executable_->drop_ends();
}

bool Executable::Run::advance(std::int64_t work, const PassRunner& runner) {
  Executable& executable = *executable_;
  for (const Resident& resident : executable.borrowed_) resident.check_unchanged();
  for (const Resident& resident : executable.given_) resident.check_unchanged();
  const gl::Bindings::Batch batch(executable.device_.bindings());
  Pass::Budget budget{work};
  // The GPU starts as soon as it has something worth starting on. Each flush leaves a gap in its work, so they get ever
  // rarer.
  constexpr double kFirstFlush = 10;  // microseconds
  constexpr double kGrowth = 1.8;
  double time = 0;
  double next_flush = kFirstFlush;
  for (; pass_ < executable.passes_.size(); ++pass_) {
    if (time >= next_flush && executable.device_.traits().waits_for_flush) {
      executable.device_.flush();
      next_flush = time * kGrowth;
    }
    Pass& pass = executable.passes_[pass_];
    bool done = false;
    const auto draw = [&] { done = pass.run(cursor_, budget); };
    blame(pass.spec().name, [&] { runner ? runner(draw) : draw(); });
    if (!done) break;
    cursor_ = {};
    time += pass.spec().time;
  }
  executable.device_.check("running a plan");
  return pass_ == executable.passes_.size();
}

graph::NodePtr Executable::Run::output(std::size_t output) const {
  const graph::NodePtr& result = executable_->results_[output];
  resident_of(*result)->accept_writes();
  return result;
}

}  // namespace gltensor::runtime
