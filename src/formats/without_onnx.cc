// What stands in for src/onnx if it is left out.
#include "core/files.h"
#include "core/format.h"
#include "gltensor/onnx/format.h"
#include "onnx/loading.h"

namespace gltensor {

model::Network onnx::load_network(std::string_view bytes, const DataFolder& /*folder*/,
                                  const model::Limits& /*limits*/) {
  refuse_known_formats(bytes, "a TensorFlow Lite model");
  fail(ErrorCode::unsupported,
       "it is no TensorFlow Lite model, and this gltensor was built without GLTENSOR_BUILD_ONNX");
}

Tensor load_onnx_tensor(const std::filesystem::path& file) {
  fail(ErrorCode::unsupported, "{}: this gltensor was built without GLTENSOR_BUILD_ONNX", file.string());
}

std::vector<OnnxOperator> onnx_operators() { return {}; }

}  // namespace gltensor
