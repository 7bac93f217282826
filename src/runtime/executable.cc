#include "runtime/executable.h"

#include <algorithm>
#include <set>
#include <utility>

#include "graph/fold.h"
#include "graph/record.h"
#include "runtime/evaluate.h"

namespace gltensor::runtime {
namespace {

// Frames in flight whose outputs the plan keeps textures for. Any more come from the context's pool.
constexpr std::size_t kMostOutputSets = 4;

}  // namespace

Executable::Executable(gl::Device& device, const Request& request) try
    : device_(device),
      tuning_(request.tuning),
      schedule_(make_schedule(device, request)),
      staging_(schedule_.inputs.size()),
      spare_outputs_(schedule_.outputs.size()) {
  if (!request.repeated) return;
  for (std::size_t i = 0; i < staging_.size(); ++i) {
    const std::optional<std::size_t> value = schedule_.inputs[i];
    if (!value) continue;
    schedule_.values[*value].texture = staging_[i].texture = lease(*value);
    // An upload now leaves a pixel buffer of the right size in the pool.
    const Schedule::Value& input = schedule_.values[*value];
    upload(graph::HostData(input.type, input.layout.shape.elements()), input.layout, *input.texture);
  }
  for (std::size_t i = 0; i < spare_outputs_.size(); ++i) set_output(i, output_texture(i));
  prepare();
  // Poisoning needs framebuffers of its own.
  for (const Schedule::Step& step : schedule_.steps) poison(*schedule_.values[step.output].texture);
  drop_ends();
} catch (const Error& error) {
  if (error.code() != ErrorCode::out_of_memory) throw;
  // The weights that it did upload would otherwise stay with their tensors.
  for (const graph::NodePtr& node :
       graph::sorted(request.outputs, [](const graph::Node& next) { return next.inputs; })) {
    node->attachments.drop(key_of(device));
  }
}

TexturePtr Executable::lease(std::size_t value) const {
  return device_.service<TexturePool>().lease(schedule_.values[value].storage, schedule_.values[value].layout.extent());
}

TexturePtr Executable::input_texture(std::size_t input, const graph::NodePtr& given) {
  const kernels::Layout& layout = schedule_.values[schedule_.inputs[input].value_or(0)].layout;
  if (const Resident* resident = resident_of(*given); resident && resident->layout == layout) {
    resident->check_unchanged();
    return resident->texture;
  }
  Staging& staging = staging_[input];
  if (const graph::NodePtr origin = without_reshape(given); has_host_values(*origin)) {
    const graph::HostPtr values = graph::fold(origin);
    if (staging.holds.lock() != values) {
      staging.holds.reset();
      upload(*values, layout, *staging.texture);
      staging.holds = values;
    }
  } else {
    staging.holds.reset();
    evaluate(device_, {given}, {layout}, tuning_, {staging.texture});
  }
  return staging.texture;
}

TexturePtr Executable::output_texture(std::size_t output) {
  std::vector<TexturePtr>& spares = spare_outputs_[output];
  const auto unheld =
      std::find_if(spares.begin(), spares.end(), [](const TexturePtr& t) { return t.use_count() == 1; });
  if (unheld != spares.end()) return *unheld;
  TexturePtr texture = lease(schedule_.outputs[output]);
  if (spares.size() < kMostOutputSets) spares.push_back(texture);
  return texture;
}

void Executable::set_output(std::size_t output, const TexturePtr& texture) {
  schedule_.values[schedule_.outputs[output]].texture = texture;
  for (const std::size_t lodger : schedule_.lodgers[output]) schedule_.values[lodger].texture = texture;
}

Pass::Sources Executable::sources_of(const Schedule::Step& step) const {
  Pass::Sources sources;
  sources.reserve(step.sources.size());
  for (const std::size_t source : step.sources) sources.push_back(schedule_.values[source].texture.get());
  return sources;
}

void Executable::prepare() {
  // All are submitted before any is waited for, so that a driver can compile them side by side.
  for (const auto stage : {&Pass::submit, &Pass::prepare}) {
    for (const Schedule::Step& step : schedule_.steps) {
      blame(step.pass.info().name,
            [&] { (step.pass.*stage)(sources_of(step), *schedule_.values[step.output].texture); });
    }
  }
  prepared_ = true;
}

void Executable::drop_ends() {
  running_ = false;
  for (std::size_t i = 0; i < schedule_.outputs.size(); ++i) set_output(i, nullptr);
  for (const std::optional<std::size_t>& input : schedule_.inputs) {
    if (input) schedule_.values[*input].texture.reset();
  }
}

void Executable::check_targets(const std::vector<TexturePtr>& targets) const {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (std::size_t other = 0; targets[i] && other < schedule_.values.size(); ++other) {
      if (other != schedule_.outputs[i] && schedule_.values[other].texture->name() == targets[i]->name()) {
        fail(ErrorCode::feedback_loop, "the texture for output {} is also an input or another output", i);
      }
    }
  }
}

Executable::Run::Run(Executable& executable, const std::vector<graph::NodePtr>& inputs,
                     const std::vector<TexturePtr>& targets)
    : executable_(nullptr, [](Executable* ended) { ended->drop_ends(); }) {
  if (std::exchange(executable.running_, true)) fail(ErrorCode::invalid_state, "the plan has a run that is not done");
  executable_.reset(&executable);
  Schedule& schedule = executable.schedule_;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!schedule.inputs[i]) continue;
    const TexturePtr& texture = schedule.values[*schedule.inputs[i]].texture = executable.input_texture(i, inputs[i]);
    borrowed_.push_back({texture, {}});
  }
  for (std::size_t i = 0; i < schedule.outputs.size(); ++i) {
    executable.set_output(i, i < targets.size() && targets[i] ? targets[i] : executable.output_texture(i));
  }
  executable.check_targets(targets);
  if (!executable.prepared_) executable.prepare();
}

bool Executable::Run::advance(std::int64_t work, const PassRunner& runner) {
  const Schedule& schedule = executable_->schedule_;
  for (const Resident& resident : schedule.borrowed) resident.check_unchanged();
  for (const Resident& resident : borrowed_) resident.check_unchanged();
  Pass::Budget budget{work};
  // Each flush leaves a gap in the GPU's work, so they get ever rarer.
  std::size_t next_flush = step_ + 2;
  for (; step_ < schedule.steps.size(); ++step_) {
    if (step_ == next_flush && executable_->device_.traits().waits_for_flush) {
      executable_->device_.flush();
      next_flush = step_ * 2;
    }
    const Schedule::Step& step = schedule.steps[step_];
    bool done = false;
    const auto pass = [&] {
      done = step.pass.run(executable_->sources_of(step), *schedule.values[step.output].texture, cursor_, budget);
    };
    blame(step.pass.info().name, [&] { runner ? runner(pass) : pass(); });
    if (!done) break;
    cursor_ = {};
  }
  executable_->device_.check("running a plan");
  return step_ == schedule.steps.size();
}

std::vector<graph::NodePtr> Executable::Run::outputs() const {
  const Schedule& schedule = executable_->schedule_;
  std::vector<graph::NodePtr> outputs;
  for (const std::size_t output : schedule.outputs) {
    const Schedule::Value& value = schedule.values[output];
    // Floats that went into an 8-bit texture are bytes now.
    const DataType stored = value.texture->storage().value_type;
    outputs.push_back(resident_node(value.texture, value.layout,
                                    is_floating(value.type) && !is_floating(stored) ? stored : value.type));
  }
  return outputs;
}

std::size_t Executable::gpu_bytes() const {
  std::set<const gl::Texture*> textures;
  std::set<const gl::Buffer*> buffers;
  for (const Schedule::Value& value : schedule_.values) textures.insert(value.texture.get());
  for (const Staging& staging : staging_) textures.insert(staging.texture.get());
  for (const std::vector<TexturePtr>& spares : spare_outputs_) {
    for (const TexturePtr& spare : spares) textures.insert(spare.get());
  }
  for (const Schedule::Step& step : schedule_.steps) buffers.insert(step.pass.weights());
  std::size_t bytes = 0;
  for (const gl::Texture* texture : textures) bytes += texture ? texture->bytes() : 0;
  for (const gl::Buffer* buffer : buffers) bytes += buffer ? buffer->size() : 0;
  return bytes;
}

}  // namespace gltensor::runtime
