#include "gl/glsl/kernel_frame.h"

#include "core/integers.h"
#include "gl/glsl/library.h"
#include "shaders.h"

namespace gltensor::gl::glsl {
namespace {

std::string input_name(std::size_t input) { return text("source{}", input); }

std::string declare_input(std::size_t input, const InputForm& form, bool is_half, const Adaptations& adaptations) {
  const std::string name = input_name(input);
  const std::string sampler = text("{} {};\n", sampler_declaration(form, is_half), name);
  if (form.is_transformed) {
    return text("{0}uniform highp mat2x4 {1};\n#define LOAD_{2}(at) texture({3}, gt_transform_texel(at, {1}))\n",
                sampler, parameters_uniform(input), input, name);
  }
  return text("{}#define LOAD_{}(at) {}({}({}, at, 0))\n", sampler, input, storage_of(form.type).decode,
              fetch_function(form, adaptations), name);
}

/// A kernel has its own copies of the library's functions, which may be an earlier release's. So the frame's get
/// another prefix.
std::string with_own_functions(std::string code) {
  const std::string uniform = parameters_uniform(0);
  for (std::size_t at = code.find("gt_"); at != std::string::npos; at = code.find("gt_", at + 1)) {
    if (code.compare(at, uniform.size() - 1, uniform, 0, uniform.size() - 1) != 0) code[at + 1] = 's';
  }
  return code;
}

}  // namespace

Interface interface_of(const KernelCode& kernel) {
  Interface interface {
    .uniforms = { {"page", "int"} }
  };
  for (std::size_t i = 0; i < kernel.half_inputs.size(); ++i)
    interface.inputs.push_back({.name = input_name(i), .type = "", .used = {true}});
  for (int i = 0; i < kernel.outputs; ++i)
    interface.outputs.push_back({.name = text("result{}", i), .type = "", .location = kernel.first_output + i});
  if (kernel.constant_vectors > 0) interface.uniforms.push_back({"constants", "uvec4", true, kernel.constant_vectors});
  if (kernel.block_bytes > 0) interface.blocks.push_back({.name = "Weights", .type = "", .used = {true}});
  return interface;
}

std::string framed(const KernelCode& kernel, const Specialization& specialization, const Adaptations& adaptations) {
  std::string declarations;
  std::string sizes;
  std::string stores;
  if (kernel.constant_vectors > 0) declarations += text("uniform uvec4 constants[{}];\n", kernel.constant_vectors);
  for (std::size_t i = 0; i < kernel.half_inputs.size(); ++i) {
    declarations += declare_input(i, specialization.inputs[i], kernel.half_inputs[i], adaptations);
    sizes += text(" + textureSize({}, 0).x", input_name(i));
  }
  for (int i = 0; i < kernel.outputs; ++i) {
    const int location = kernel.first_output + i;
    const Storage& storage = storage_of(specialization.outputs[location]);
    declarations += text("{} result{};\nlayout(location = {}) out {} gt_out{};\n", value_type(storage.type), i,
                         location, storage.output_type, i);
    stores += text("gt_out{} = {};\n", i, encoded(storage, text("result{}", i), adaptations));
    if (i > 0 || !adaptations.keeps_samplers || sizes.empty()) continue;
    // The compiler cannot know that this uniform stays false.
    declarations += "uniform bool gt_never;\n";
    stores += text("if (gt_never) gt_out0 = {}(0{});\n", storage.output_type, sizes);
  }
  const std::string adaptors = texture_library().text_needed_by(declarations + stores);
  return first_lines(300, specialization) + filled_in(shaders::kPrecision, {}) +
         filled_in(shaders::kKernelFrame, {{"ADAPTORS", with_own_functions(adaptors)},
                                           {"DECLARATIONS", with_own_functions(declarations)},
                                           {"CODE", kernel.code},
                                           {"STORES", with_own_functions(stores)}});
}

}  // namespace gltensor::gl::glsl
