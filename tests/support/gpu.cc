#include "support/gpu.h"

#include <cstdlib>
#include <fstream>
#include <numeric>

#include "core/format.h"
#include "gl/device/device.h"
#include "gl/public/access.h"

namespace gltensor::test {
namespace {

/// With GLTENSOR_TEST_SHADERS set, saves there each shader that goes to the driver, for glslangValidator to check.
/// Errors are failures, since one in a destructor has no other way to show.
void listen(LogLevel level, std::string_view message) {
  if (level == LogLevel::error) ADD_FAILURE() << message;
  const char* folder = std::getenv("GLTENSOR_TEST_SHADERS");  // NOLINT(concurrency-mt-unsafe)
  if (!folder || !message.starts_with("compiling this ")) return;
  const std::string_view source = message.substr(message.find('\n') + 1);
  const std::string_view stage = message.substr(std::string_view("compiling this ").size(), 4);
  std::ofstream(text("{}/{:016x}.{}", folder, std::hash<std::string_view>()(source), stage)) << source;
}

}  // namespace

GLContext& context() {
  static GLContext shared = [] {
    GLContext made({.debug = true, .log = listen, .log_level = LogLevel::debug});
    const char* renderer = std::getenv("GLTENSOR_TEST_TRAITS");  // NOLINT(concurrency-mt-unsafe)
    return renderer ? with_traits_of(renderer, std::move(made)) : std::move(made);
  }();
  return shared;
}

GLContext with_traits_of(const std::string& renderer, GLContext owner) {
  Capabilities pretended = owner.capabilities();
  pretended.renderer = renderer;
  DriverTraits traits = traits_of(pretended);
  traits.reads_too_early = traits_of(owner.capabilities()).reads_too_early;  // the real driver's fault stays
  gl::Access::device(owner)->set_traits(traits);
  return owner;
}

std::string shader(const std::string& declarations, const std::string& body) {
  return "#version 300 es\n" + declarations + "\nvoid main() {\nivec2 at = ivec2(gl_FragCoord.xy);\n" + body + "\n}\n";
}

GLFilter copy_filter(GLContext& owner) {
  return {owner, "copy",
          shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, copy);", "copy = TEXTURE_STORE(TEXTURE_LOAD(image, at));")};
}

std::vector<float> texels(const GLTexture& texture) {
  std::vector<float> values;
  texture.map_read([&](const ConstTexelView& view) {
    for (int y = 0; y < view.height; ++y) {
      for (int i = 0; i < view.width * view.channels; ++i) {
        switch (view.type) {
          case DataType::float32: values.push_back(view.row<float>(y)[i]); break;
          case DataType::float16: values.push_back(view.row<half>(y)[i]); break;
          case DataType::int32: values.push_back(static_cast<float>(view.row<std::int32_t>(y)[i])); break;
          default: values.push_back(static_cast<float>(view.row<std::uint8_t>(y)[i]) / 255); break;
        }
      }
    }
  });
  return values;
}

std::vector<float> ramp(int count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace gltensor::test
