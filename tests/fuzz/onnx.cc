#include "exercise.h"
#include "onnx/loading.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  fuzz::exercise([&] { return onnx::load_network({data, size}, {}, fuzz::kLimits); });
  return 0;
}
