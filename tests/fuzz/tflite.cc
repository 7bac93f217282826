#include "exercise.h"
#include "tflite/loading.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  fuzz::exercise([&] {
    const std::optional<std::string_view> model = tflite::model_in({data, size}, "");
    if (!model) fail(ErrorCode::bad_file, "it is of another format");
    return tflite::load_network(*model, fuzz::kLimits);
  });
  return 0;
}
