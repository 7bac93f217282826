#include "gl/filter.h"

#include <algorithm>
#include <array>

#include "core/integers.h"
#include "gl/names.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

constexpr std::size_t kMostVariants = 64;

struct TextureLibrary : glsl::Library {
  explicit TextureLibrary(Device& /*device*/) : Library{shaders::kTextureLibrary} {}
};

std::array<GLint, 3> facts_of(const Texture& texture) {
  if (const std::optional<Table>& table = texture.table())
    return {table->count, table->offset, texture.storage().type == GLTexture::UI8};
  return {static_cast<GLint>(texture.sampling().filter), static_cast<GLint>(texture.sampling().wrap), 0};
}

void check_region(const Rect& region, const Extent& extent) {
  if (region.width < 1 || region.height < 1 || region.x < 0 || region.y < 0 || region.width > extent.width - region.x ||
      region.height > extent.height - region.y) {
    fail(ErrorCode::invalid_argument, "the region {}x{} at ({}, {}) is empty or not inside the {}x{} output",
         region.width, region.height, region.x, region.y, extent.width, extent.height);
  }
}

}  // namespace

Filter::Filter(Device& device, std::string_view name, FilterSource source, const glsl::Library* kernel_library)
    : device_(device.shared_from_this()),
      name_(name),
      source_(std::move(source)),
      library_(kernel_library ? *kernel_library : device.service<TextureLibrary>()),
      adaptations_{device.debug(), device.traits().needs_live_samplers,
                   kernel_library && device.traits().samples_faster, device.traits().packs_halves},
      uniforms_(source_.interface().uniforms),
      blocks_(device, source_.interface().blocks) {}

std::size_t Filter::slot(std::string_view input) const { return index_named("input", input, source_.slots()); }

Filter::Compiled& Filter::submitted(const glsl::Variant& variant) {
  const auto found =
      std::find_if(programs_.begin(), programs_.end(), [&](const Compiled& known) { return known.variant == variant; });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
    return programs_.front();
  }
  if (programs_.size() >= kMostVariants) programs_.pop_back();
  const auto text_of = [&](glsl::Stage stage) { return source_.text_for(stage, variant, library_, adaptations_); };
  using Sources = std::vector<Program::Source>;
  const Sources sources = source_.stage() == glsl::Stage::compute
                              ? Sources{{Kind::compute_shader, text_of(glsl::Stage::compute)}}
                              : Sources{{Kind::vertex_shader, text_of(glsl::Stage::vertex)},
                                        {Kind::fragment_shader, text_of(glsl::Stage::fragment)}};
  programs_.push_front({variant, Program(*device_, sources)});
  return programs_.front();
}

Filter::Compiled& Filter::linked(const glsl::Variant& variant) {
  Compiled& compiled = submitted(variant);
  if (compiled.geometry || compiled.storage_blocks) return compiled;
  try {
    link(compiled);
  } catch (...) {
    programs_.pop_front();  // so that a passing cause, such as a lack of memory, is not remembered
    throw;
  }
  return compiled;
}

void Filter::link(Compiled& compiled) {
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
    std::string facts = glsl::facts_uniform(slots[i].input);
    if (source_.interface().inputs[slots[i].input].is_array) facts += text("[{}]", slots[i].element);
    compiled.units.push_back({i, program.location(facts)});
  }
  if (source_.stage() == glsl::Stage::compute) {
    compiled.storage_blocks.emplace(*device_, source_.interface().storage_blocks, program);
  } else {
    compiled.geometry.emplace(*device_, program, source_.attributes());
  }
  device_->check("preparing a program");
}

void Filter::check_outputs(const Draw& draw) const {
  if (draw.outputs.empty()) fail(ErrorCode::unbound, "a run needs at least one output");
  if (const int limit = device_->capabilities().max_outputs; count_of(draw.outputs) > limit) {
    fail(ErrorCode::limit_exceeded, "{} outputs were given; this device's limit is {}", draw.outputs.size(), limit);
  }
  const Extent& first = draw.outputs[0].texture->extent();
  for (std::size_t i = 0; i < draw.outputs.size(); ++i) {
    const Texture& texture = *draw.outputs[i].texture;
    if (&texture.device() != device_.get()) fail(ErrorCode::wrong_context, "output {} belongs to another context", i);
    if (texture.extent().width != first.width || texture.extent().height != first.height) {
      fail(ErrorCode::shape_mismatch,
           "output {} is {}x{} but output 0 is {}x{}; all outputs of one run must have the same size", i,
           texture.extent().width, texture.extent().height, first.width, first.height);
    }
    if (!texture.renderable()) {
      fail(ErrorCode::unsupported, "output {} is {} {} texture, which this device cannot draw to", i,
           texture.is_external() ? "an external" : "a borrowed", texture.storage().name);
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (draw.outputs[j].texture->name() == texture.name() && draw.outputs[j].layer == draw.outputs[i].layer) {
        fail(ErrorCode::feedback_loop, "outputs {} and {} are the same texture", j, i);
      }
    }
  }
  if (draw.region) check_region(*draw.region, first);
}

void Filter::check_inputs(const Draw& draw) const {
  for (std::size_t slot = 0; slot < draw.inputs.size(); ++slot) {
    const Texture* input = draw.inputs[slot];
    if (!input) continue;
    const std::string& name = source_.slots()[slot].name;
    if (&input->device() != device_.get())
      fail(ErrorCode::wrong_context, "input \"{}\" belongs to another context", name);
    if (input->is_mapped())
      fail(ErrorCode::invalid_state, "the GLLut for input \"{}\" is mapped; unmap it first", name);
    for (std::size_t i = 0; i < draw.outputs.size(); ++i) {
      if (draw.outputs[i].texture->name() == input->name()) {
        fail(ErrorCode::feedback_loop, "input \"{}\" is also output {}; a run cannot read a texture that it writes",
             name, i);
      }
    }
  }
}

Filter::Compiled& Filter::checked(const Draw& draw) {
  if (source_.stage() != glsl::Stage::compute) check_outputs(draw);
  check_inputs(draw);
  source_.find_variant(draw.inputs, draw.outputs, wanted_);
  Compiled& compiled = linked(wanted_);
  for (const Unit& unit : compiled.units) {
    if (const FilterSource::Slot& slot = source_.slots()[unit.slot]; slot.used && !draw.inputs[unit.slot]) {
      fail(ErrorCode::unbound, "the shader reads input \"{}\", but no texture was given for it", slot.name);
    }
  }
  return compiled;
}

void Filter::compile_default() { linked(source_.default_variant()); }

void Filter::submit(const Draw& draw) {
  source_.find_variant(draw.inputs, draw.outputs, wanted_);
  submitted(wanted_);
}

void Filter::prepare(const Draw& draw) {
  checked(draw);
  device_->service<Framebuffers>().bind(GL_DRAW_FRAMEBUFFER, draw.outputs);
}

Filter::Compiled& Filter::use(const Draw& draw) {
  Compiled& compiled = checked(draw);
  if (draw.blocks.empty()) blocks_.check_filled(compiled.bindings);
  const Api& gl = device_->gl();
  for (const Texture* input : draw.inputs) {
    if (input) input->take_over();
  }
  if (!draw.outputs.empty()) device_->service<Framebuffers>().bind(GL_DRAW_FRAMEBUFFER, draw.outputs);
  compiled.program.use();
  uniforms_.send(gl, compiled.sent);
  blocks_.bind(compiled.bindings, draw.blocks);
  for (int unit = 0; unit < count_of(compiled.units); ++unit) {
    const Texture* input = draw.inputs[compiled.units[unit].slot];
    if (!input) {
      device_->bind_texture(unit, GL_TEXTURE_2D, 0, 0);  // what an earlier run left there may be an output now
      continue;
    }
    input->bind(unit);
    if (const GLint location = compiled.units[unit].facts; location >= 0)
      gl.Uniform3iv(location, 1, facts_of(*input).data());
  }
  if (device_->debug()) compiled.program.validate();
  return compiled;
}

const StorageBlocks& Filter::use_for_compute(std::span<const Texture* const> inputs) {
  return *use({inputs}).storage_blocks;
}

void Filter::run(const Draw& draw) {
  const Compiled& compiled = use(draw);
  compiled.geometry->bind();
  draw_region(compiled, draw);
}

void Filter::run_again(const Draw& draw) {
  blocks_.bind(programs_.front().bindings, draw.blocks);
  draw_region(programs_.front(), draw);
}

void Filter::draw_region(const Compiled& compiled, const Draw& draw) {
  const Extent& extent = draw.outputs[0].texture->extent();
  const Rect area = draw.region.value_or(Rect{0, 0, extent.width, extent.height});
  device_->gl().Viewport(area.x, area.y, area.width, area.height);
  if (device_->traits().tiled && source_.covers_target() && area.width == extent.width &&
      area.height == extent.height) {
    device_->service<Framebuffers>().invalidate(count_of(draw.outputs));
  }
  compiled.geometry->draw();
  for (const Target& output : draw.outputs) output.texture->note_write();
}

}  // namespace gltensor::gl
