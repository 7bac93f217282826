#include "gl/programs/draw.h"

#include "core/integers.h"

namespace gltensor::gl {
namespace {

void check_region(const Rect& region, const Extent& extent) {
  if (region.width < 1 || region.height < 1 || region.x < 0 || region.y < 0 || region.width > extent.width - region.x ||
      region.height > extent.height - region.y) {
    fail(ErrorCode::invalid_argument, "the region {}x{} at ({}, {}) is empty or not inside the {}x{} output",
         region.width, region.height, region.x, region.y, extent.width, extent.height);
  }
}

}  // namespace

void check_outputs(const Device& device, const Draw& draw) {
  if (draw.outputs.empty()) fail(ErrorCode::unbound, "a run needs at least one output");
  if (const int limit = device.capabilities().max_outputs; count_of(draw.outputs) > limit) {
    fail(ErrorCode::limit_exceeded, "{} outputs were given; this device's limit is {}", draw.outputs.size(), limit);
  }
  const Extent& first = draw.outputs[0].texture->extent();
  for (std::size_t i = 0; i < draw.outputs.size(); ++i) {
    const Texture& texture = *draw.outputs[i].texture;
    if (&texture.device() != &device) fail(ErrorCode::wrong_context, "output {} belongs to another context", i);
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

void check_inputs(const Device& device, const FilterSource& source, const Draw& draw) {
  for (std::size_t slot = 0; slot < draw.inputs.size(); ++slot) {
    const Texture* input = draw.inputs[slot];
    if (!input) continue;
    const std::string& name = source.slots()[slot].name;
    if (&input->device() != &device) fail(ErrorCode::wrong_context, "input \"{}\" belongs to another context", name);
    if (input->is_mapped())
      fail(ErrorCode::invalid_state, "the GLLut for input \"{}\" is mapped; unmap it first", name);
    for (std::size_t i = 0; draw.arena.empty() && i < draw.outputs.size(); ++i) {
      if (draw.outputs[i].texture->name() == input->name()) {
        fail(ErrorCode::feedback_loop, "input \"{}\" is also output {}; a run cannot read a texture that it writes",
             name, i);
      }
    }
  }
}

}  // namespace gltensor::gl
