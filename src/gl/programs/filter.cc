#include "gl/programs/filter.h"

#include <algorithm>
#include <array>
#include <exception>

#include "core/integers.h"
#include "core/timing.h"
#include "gl/programs/names.h"

namespace gltensor::gl {
namespace {

constexpr std::size_t kMostSpecializations = 64;

void send_parameters(const Api& gl, GLint location, const Texture& texture) {
  if (texture.is_external()) {
    const Texture::Transform rows = texture.transform().value_or(Texture::Transform{1, 0, 0, 0, 1, 0});
    const std::array frame{rows[0], rows[1], rows[2], static_cast<float>(texture.extent().width),
                           rows[3], rows[4], rows[5], static_cast<float>(texture.extent().height)};
    return gl.UniformMatrix2x4fv(location, 1, GL_FALSE, frame.data());
  }
  std::array<GLint, 3> values{static_cast<GLint>(texture.sampling().filter),
                              static_cast<GLint>(texture.sampling().wrap), 0};
  if (const std::optional<Table>& table = texture.table())
    values = {table->count, table->offset, texture.storage().type == GLTexture::UI8};
  gl.Uniform3iv(location, 1, values.data());
}

/// A planar camera frame may take up to three. It must be bound to the active unit.
int units_of(const Api& gl, const Texture& texture) {
  GLint units = 1;
  if (texture.is_external()) gl.GetTexParameteriv(GL_TEXTURE_EXTERNAL_OES, GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES, &units);
  return units;
}

}  // namespace

Filter::Filter(Device& device, std::string_view name, FilterSource source)
    : device_(device.shared_from_this()),
      name_(name),
      source_(std::move(source)),
      uniforms_(source_.interface().uniforms),
      blocks_(device, source_.interface().blocks) {}

std::size_t Filter::slot(std::string_view input) const { return index_named("input", input, source_.slots()); }

const std::shared_ptr<Filter::Compiled>& Filter::submitted(const glsl::Specialization& specialization) {
  const auto found = std::find_if(programs_.begin(), programs_.end(),
                                  [&](const auto& known) { return known->specialization == specialization; });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
    return programs_.front();
  }
  const Timed timer(device_->stats().seconds_on_programs);
  if (programs_.size() >= kMostSpecializations) programs_.pop_back();
  const auto write = [this, specialization] {
    const auto text_of = [&](glsl::ShaderType shader_type) { return source_.text_for(shader_type, specialization); };
    using Sources = std::vector<Program::Source>;
    return source_.shader_type() == glsl::ShaderType::compute
               ? Sources{{ObjectType::compute_shader, text_of(glsl::ShaderType::compute)}}
               : Sources{{ObjectType::vertex_shader, text_of(glsl::ShaderType::vertex)},
                         {ObjectType::fragment_shader, text_of(glsl::ShaderType::fragment)}};
  };
  programs_.push_front(
      std::make_shared<Compiled>(Compiled{specialization, Program(*device_, source_.key_for(specialization), write)}));
  return programs_.front();
}

const std::shared_ptr<Filter::Compiled>& Filter::linked(const glsl::Specialization& specialization) {
  const std::shared_ptr<Compiled>& compiled = submitted(specialization);
  if (compiled->geometry || compiled->storage_blocks) return compiled;
  try {
    link(*compiled);
  } catch (const std::exception& failure) {
    // So that a passing cause, such as a lack of memory, is not remembered.
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (!error || error->code() != ErrorCode::not_ready) programs_.pop_front();
    throw;
  }
  return compiled;
}

void Filter::link(Compiled& compiled) {
  const Timed timer(device_->stats().seconds_on_programs);
  Program& program = compiled.program;
  program.link();
  const std::vector<Program::Resource> active = program.uniforms();
  compiled.sent = uniforms_.attach(program, active, device_->capabilities().max_uniform_vectors);
  compiled.bindings = blocks_.attach(program, active);

  program.use();
  const std::vector<FilterSource::Slot>& slots = source_.slots();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const GLint location = program.location(slots[i].name);
    if (location < 0) continue;
    // Even an element that is never read needs a unit of its own, since samplers of two types may not share one.
    const GLint unit = count_of(compiled.units);
    device_->gl().Uniform1iv(location, 1, &unit);
    std::string parameters = glsl::parameters_uniform(slots[i].input);
    if (source_.interface().inputs[slots[i].input].is_array) parameters += text("[{}]", slots[i].element);
    compiled.units.push_back({i, program.location(parameters)});
  }
  if (source_.shader_type() == glsl::ShaderType::compute) {
    compiled.storage_blocks.emplace(*device_, source_.interface().storage_blocks, program);
  } else {
    compiled.geometry.emplace(*device_, program, source_.attributes());
  }
  device_->check("preparing a program");
}

const std::shared_ptr<Filter::Compiled>& Filter::checked(const Draw& draw) {
  if (source_.shader_type() != glsl::ShaderType::compute) check_outputs(*device_, draw);
  check_inputs(*device_, source_, draw);
  source_.find_specialization(draw.inputs, draw.outputs, !draw.arena.empty(), wanted_);
  const std::shared_ptr<Compiled>& compiled = linked(wanted_);
  for (const Unit& unit : compiled->units) {
    if (const FilterSource::Slot& slot = source_.slots()[unit.slot]; slot.used && !draw.inputs[unit.slot]) {
      fail(ErrorCode::unbound, "the shader reads input \"{}\", but no texture was given for it", slot.name);
    }
  }
  return compiled;
}

// The source does not say which of its textures hold integers, so it is sound if any choice compiles.
void Filter::compile_default() {
  constexpr std::uint64_t kMostTrials = 64;
  for (; failed_trials_ < kMostTrials; ++failed_trials_) {
    const std::optional<glsl::Specialization> trial = source_.trial_specialization(failed_trials_);
    if (!trial) break;
    try {
      linked(*trial);
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_shader) throw;
      if (!first_failure_) first_failure_ = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure_);
}

void Filter::submit(const Draw& draw) {
  source_.find_specialization(draw.inputs, draw.outputs, !draw.arena.empty(), wanted_);
  submitted(wanted_);
}

Filter::Command Filter::prepare(const Draw& draw) {
  const std::shared_ptr<Compiled>& compiled = checked(draw);
  return {compiled, device_->service<Framebuffers>().get(draw.arena.empty() ? draw.outputs : draw.arena)};
}

void Filter::use(Compiled& compiled, const Draw& draw) {
  if (draw.blocks.empty()) blocks_.check_filled(compiled.bindings);
  const Api& gl = device_->gl();
  if (device_->traits().reads_too_early && source_.reads_outside_fragments()) gl.Finish();
  for (const Texture* input : draw.inputs) {
    if (input) input->take_over();
  }
  for (const Attachment& output : draw.outputs) output.texture->take_over();
  compiled.program.use();
  uniforms_.send(gl, compiled.sent);
  blocks_.bind(compiled.bindings, draw.blocks);
  int units = 0;
  for (int unit = 0; unit < count_of(compiled.units); ++unit) {
    const Texture* input = draw.inputs[compiled.units[unit].slot];
    if (!input) {
      device_->bind_texture(unit, GL_TEXTURE_2D, 0, 0);  // what an earlier run left there may be an output now
      continue;
    }
    input->bind_for_draw(unit);
    units += units_of(gl, *input);
    if (const GLint location = compiled.units[unit].parameters; location >= 0) send_parameters(gl, location, *input);
  }
  if (const int limit = device_->capabilities().max_inputs; units > limit) {
    fail(ErrorCode::limit_exceeded,
         "the inputs take {} texture units, with the planes of the external ones; this device's limit is {}", units,
         limit);
  }
  if (device_->debug()) compiled.program.validate();
}

const StorageBlocks& Filter::use_for_compute(std::span<const Texture* const> inputs) {
  Compiled& compiled = *checked({inputs});
  use(compiled, {inputs});
  return *compiled.storage_blocks;
}

void Filter::run(const Command& command, const Draw& draw) {
  device_->bindings().bind_draw_framebuffer(command.framebuffer->name());
  use(*command.compiled, draw);
  command.compiled->geometry->bind();
  draw_region(*command.compiled, draw);
}

void Filter::run_again(const Command& command, const Draw& draw) {
  blocks_.bind(command.compiled->bindings, draw.blocks);
  draw_region(*command.compiled, draw);
}

void Filter::draw_region(const Compiled& compiled, const Draw& draw) {
  const Extent& extent = draw.outputs[0].texture->extent();
  const Rect area = draw.region.value_or(Rect{0, 0, extent.width, extent.height});
  device_->gl().Viewport(area.x, area.y, area.width, area.height);
  if (draw.starts_afresh || (area.width == extent.width && area.height == extent.height && draw.arena.empty())) {
    if (device_->traits().tiled && source_.covers_target())
      device_->service<Framebuffers>().invalidate(count_of(draw.outputs));
  }
  compiled.geometry->draw();
  for (const Attachment& output : draw.outputs) output.texture->note_write();
}

}  // namespace gltensor::gl
