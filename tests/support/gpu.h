#pragma once

#include <string>
#include <vector>

#include "support/check.h"

namespace gltensor::test {

/// The context that tests share: in debug mode, with the profile from GLTENSOR_PROFILE. If there is none, tests fail.
/// With GLTENSOR_TEST_TRAITS set to a renderer's name, it has that one's traits.
GLContext& context();
/// The same context, taking the paths that gltensor has for another renderer.
GLContext with_traits_of(const std::string& renderer, GLContext owner);

/// A fragment shader with `declarations`, whose main is `body` and has `ivec2 at`.
std::string shader(const std::string& declarations, const std::string& body);
/// From the input "image" to output 0.
GLFilter copy_filter(GLContext& owner = context());
/// A texture's values as a shader sees them, without the row padding.
std::vector<float> texels(const GLTexture& texture);
/// `count` numbers from `first` up.
std::vector<float> ramp(int count, float first = 0);

}  // namespace gltensor::test
