#include "compiler/kernel_library.h"

#include "gl/glsl/library.h"
#include "shaders.h"

namespace gltensor::compiler {

KernelCode with_library(KernelCode kernel) {
  static const gl::glsl::Library library{shaders::kTextureLibrary, shaders::kArithmeticLibrary,
                                         shaders::kFunctionLibrary, shaders::kWideLibrary};
  kernel.code.insert(0, library.text_needed_by(kernel.code));
  return kernel;
}

}  // namespace gltensor::compiler
