// What stands in for src/tflite if it is left out, apart from its bundles, which need no FlatBuffers.
#include "core/format.h"
#include "gltensor/tflite/format.h"
#include "tflite/loading.h"

namespace gltensor {

model::Network tflite::load_network(std::string_view /*bytes*/, const model::Limits& /*limits*/) {
  fail(ErrorCode::unsupported,
       "it is a TensorFlow Lite model, and this gltensor was built without GLTENSOR_BUILD_TFLITE");
}

std::vector<TfliteOperator> tflite_operators() { return {}; }

}  // namespace gltensor
