// A filter's source: tags, the preprocessor, the declarations and the texture macros.
#include "gl/programs/parsing.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  // After a form feed comes a vertex shader.
  const std::string_view text(data, size);
  const std::string_view fragment = text.substr(0, text.find('\f'));
  const Tags tags = text.find("$(TAG)") == std::string_view::npos ? Tags{} : Tags{{"TAG", "2 /* $(TAG) */\n"}};
  Capabilities capabilities;
  capabilities.es_minor_version = 1;
  const bool computes = text.starts_with("#version 310");
  try {
    const gl::FilterSource source =
        gl::parse_filter(capabilities, {size % 5 == 0, size % 7 == 0}, fragment, tags,
                         {.vertex_shader = std::string(text.substr(fragment.size()))},
                         computes ? gl::glsl::ShaderType::compute : gl::glsl::ShaderType::fragment);
    gl::glsl::Specialization specialization = source.trial_specialization(0).value_or(gl::glsl::Specialization{});
    for (gl::glsl::InputForm& input : specialization.inputs)
      input = {GLTexture::FP16_COMPAT, size % 2 == 0, size % 3 == 0};
    for (const gl::glsl::ShaderType shader_type : {gl::glsl::ShaderType::vertex, gl::glsl::ShaderType::fragment}) {
      static_cast<void>(source.text_for(shader_type, specialization));
    }
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
