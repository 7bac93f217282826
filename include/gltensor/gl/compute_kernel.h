#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/gl/buffer_tensor.h"
#include "gltensor/gl/shader.h"

namespace gltensor {

/// A tensor for the shader storage block of this name. An element of an array is named as "Rows[1]".
struct KernelBuffer {
  std::string name;
  std::reference_wrapper<GLBufferTensor> tensor;
};

/// How many work groups to run along each axis.
struct WorkGroups {
  int x = 1;
  int y = 1;
  int z = 1;
};

/// A GLSL ES 3.10 compute shader over buffer tensors. It has the tags, uniforms and input macros of a filter.
class GLComputeKernel : public GLShader {
 public:
  /// Throws `unsupported` without OpenGL ES 3.1, and otherwise as `GLFilter` does.
  /// Where there are several storage blocks, each needs a `layout(binding = N)` of its own.
  GLComputeKernel(GLContext& context, std::string_view name, std::string_view source, const Tags& tags = {});

  /// Returns without waiting for the GPU. All later GL commands, the host's too, see what it wrote.
  /// Throws `unknown_name`, `unbound`, `wrong_context`, `invalid_argument`, `limit_exceeded`, `invalid_state` for a
  /// tensor that is mapped, or `shape_mismatch` for one that is smaller than its block.
  void run(const std::vector<KernelBuffer>& buffers, const WorkGroups& groups,
           const std::vector<FilterInput>& inputs = {});
};

}  // namespace gltensor
