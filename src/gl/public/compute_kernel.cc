#include <array>

#include "gl/public/access.h"
#include "gl/public/shader_calls.h"
#include "gl/resources/mappable.h"
#include "gltensor/gl/compute_kernel.h"

namespace gltensor {
namespace {

void dispatch(gl::Device& device, const WorkGroups& groups) {
  const std::array counts{groups.x, groups.y, groups.z};
  for (GLuint axis = 0; axis < counts.size(); ++axis) {
    GLint most = 0;
    device.gl().GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &most);
    if (counts[axis] >= 0 && counts[axis] <= most) continue;
    fail(counts[axis] < 0 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
         "there cannot be {} work groups along {}; this device takes from 0 to {}", counts[axis], "xyz"[axis], most);
  }
  device.gl().DispatchCompute(groups.x, groups.y, groups.z);
  // What reads the buffers next is not known: a kernel, a mapping, a pixel transfer, or anything of the host's.
  device.gl().MemoryBarrier(GL_ALL_BARRIER_BITS);
  device.check("running a compute shader");
}

}  // namespace

GLComputeKernel::GLComputeKernel(GLContext& context, std::string_view name, std::string_view source, const Tags& tags)
    : GLShader(gl::make_shader(context, gl::glsl::ShaderType::compute, name, source, tags, {})) {}

void GLComputeKernel::run(const std::vector<KernelBuffer>& buffers, const WorkGroups& groups,
                          const std::vector<FilterInput>& inputs) {
  gl::Filter& kernel = *gl::Access::filter(*this);
  gl::Device& device = kernel.device();
  gl::in_name_of(kernel, [&] {
    const gl::Current current(device);
    std::vector<const gl::Texture*> textures;
    gl::resolve_inputs(kernel, inputs, textures);
    const gl::StorageBlocks& blocks = kernel.use_for_compute(textures);
    std::vector<const gl::Buffer*> slots(blocks.size());
    for (const KernelBuffer& buffer : buffers) {
      const gl::Buffer*& slot = slots[blocks.slot(buffer.name)];
      if (slot) fail(ErrorCode::invalid_argument, "storage block \"{}\" was given twice", buffer.name);
      slot = blame(text("storage block \"{}\"", buffer.name),
                   [&] { return &gl::Access::mappable(buffer.tensor)->for_gpu(device); });
    }
    blocks.bind(slots);
    dispatch(device, groups);
  });
}

}  // namespace gltensor
