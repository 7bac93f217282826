#pragma once

#include <memory>
#include <utility>

#include "core/held.h"
#include "gltensor/gl/filter.h"
#include "gltensor/gl/mappable.h"

namespace gltensor::gl {

/// The library's own way behind the public GL classes. Each throws `invalid_state` for an object that was moved from.
struct Access {
  static const std::shared_ptr<Device>& device(const GLContext& context) { return held(context.device_, "GLContext"); }
  static const std::shared_ptr<Texture>& texture(const GLTexture& texture) {
    return held(texture.texture_, "GLTexture");
  }
  static const std::shared_ptr<Filter>& filter(const GLShader& shader) {
    return held(shader.filter_, "GLFilter or GLComputeKernel");
  }
  static const std::shared_ptr<Mappable>& mappable(const GLMappable& object) {
    return held(object.mappable_, "GLLut or GLBufferTensor");
  }
};

}  // namespace gltensor::gl
