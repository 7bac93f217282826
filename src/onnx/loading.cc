#include "onnx/loading.h"

#include "core/files.h"
#include "core/format.h"
#include "gltensor/onnx/format.h"
#include "onnx/guest_types.h"
#include "onnx/linker.h"
#include "onnx/reader.h"

namespace gltensor {

model::Network onnx::load_network(std::string_view bytes, const DataFolder& folder, const model::Limits& limits) {
  model::Network network = link(read_model(bytes, folder, limits), limits);
  complete(network);
  network.info.has_quantized_weights = network.info.operators.count("DynamicQuantizeLSTM") != 0;
  return network;
}

Tensor load_onnx_tensor(const std::filesystem::path& file) {
  return blame(file.string(), [&] {
    const std::string bytes = read_file(file, model::Limits().file_bytes);
    refuse_lfs_pointer(bytes);
    std::error_code ignored;
    const onnx::TensorProto tensor =
        onnx::TensorReader({std::filesystem::absolute(file, ignored).parent_path()}).read(bytes);
    if (tensor.type.number == 0) fail(ErrorCode::bad_file, "it is not an ONNX tensor");
    if (!tensor.values) fail(ErrorCode::unsupported, "its type is {}, which is not supported", tensor.type);
    return tensor.type.guest() == onnx::Guest::float64 ? onnx::cast_double(tensor.values, DataType::float32)
                                                       : tensor.values;
  });
}

}  // namespace gltensor
