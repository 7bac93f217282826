// A saved plan's reader and verifier, and the work that the host does on their word.
#include <cstring>

#include "gl/glsl/kernel_frame.h"
#include "runtime/packing.h"
#include "saved/format.h"
#include "saved/verify.h"

namespace gltensor::fuzz {
namespace {

constexpr std::int64_t kMostTexels = 1 << 14;

/// As an upload and a readback would.
void pack_and_unpack(const compiler::Blueprint& blueprint, std::size_t index) {
  const compiler::Blueprint::StoredTensor& tensor = blueprint.tensors[index];
  const Storage& storage = storage_of(blueprint.texture_of(index).storage);
  const Extent extent = tensor.layout.extent();
  if (extent.texels() > kMostTexels) return;
  HostData texels(storage.value_type, extent.texels() * storage.channels);
  HostData values(storage.value_type, tensor.layout.shape.elements());
  const int rows = extent.height * extent.layers;
  runtime::pack(tensor.layout, HostData(tensor.type, values.size()),
                {texels.data(), extent.width, rows, extent.width, storage.channels, storage.value_type});
  runtime::unpack(tensor.layout,
                  {texels.data(), extent.width, rows, extent.width, storage.channels, storage.value_type},
                  values.data());
}

void use_blueprint(const compiler::Blueprint& blueprint) {
  if (blueprint.prelude) use_blueprint(*blueprint.prelude);
  for (const KernelCode& shader : blueprint.shaders) static_cast<void>(gl::glsl::interface_of(shader));
  for (const std::optional<std::size_t>& input : blueprint.inputs) {
    if (input) pack_and_unpack(blueprint, *input);
  }
  for (const std::size_t output : blueprint.outputs) pack_and_unpack(blueprint, output);
}

void use_plan(std::string_view bytes) {
  const compiler::PlanContents contents = saved::read_plan(bytes);
  for (const compiler::Segment& segment : contents.segments) {
    if (segment.whole) use_blueprint(*segment.whole);
    if (!segment.tiling) continue;
    for (const compiler::Tiling::Kind& kind : segment.tiling->kinds) use_blueprint(kind.blueprint);
  }
  saved::check_needs(contents, {});
}

}  // namespace
}  // namespace gltensor::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  std::string bytes(data, size);
  // Or else no change would get past the checksum.
  if (std::uint64_t sum = 0; size >= sizeof sum) {
    sum = saved::checksum_of({data, size - sizeof sum});
    std::memcpy(&bytes[size - sizeof sum], &sum, sizeof sum);
  }
  try {
    fuzz::use_plan(bytes);
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
