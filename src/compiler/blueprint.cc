#include "compiler/blueprint.h"

namespace gltensor::compiler {

std::int64_t Blueprint::Pass::work() const {
  std::int64_t total = 0;
  for (const Launch& launch : launches) total += launch.work;
  return total;
}

std::size_t Blueprint::gpu_bytes() const {
  std::size_t bytes = 0;
  for (const Texture& texture : textures) bytes += texture.bytes();
  for (const Block& block : blocks) bytes += block.bytes();
  return bytes;
}

}  // namespace gltensor::compiler
