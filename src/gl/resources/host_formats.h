// The formats that hosts' textures have.
#pragma once

#include "gl/resources/formats.h"

namespace gltensor::gl {

/// Whether a shader sees a texture of this internal format, which is no storage's own, as it would see that storage.
bool can_be_read_as(GLenum format, const Storage& storage);
/// As "GL_RGB8", or else its number.
std::string name_of_format(GLenum format);

}  // namespace gltensor::gl
