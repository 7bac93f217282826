#include "onnx/loading.h"

#include "core/files.h"
#include "core/format.h"
#include "gltensor/onnx/format.h"
#include "model/runner.h"
#include "onnx/linker.h"
#include "onnx/reader.h"

namespace gltensor {

model::Network onnx::load_network(std::string_view bytes, const DataFolder& folder, const model::Limits& limits) {
  model::Network network = link(read_model(bytes, folder, limits), limits);
  complete(network);
  return network;
}

Model Model::load(const std::filesystem::path& file, const ModelOptions& options) {
  model::Network network = blame(file.string(), [&] {
    const std::string bytes = read_file(file, model::Limits().file_bytes);
    if (!options.data_folder.empty()) return onnx::load_network(bytes, {options.data_folder});
    std::error_code ignored;
    return onnx::load_network(bytes, {std::filesystem::absolute(file, ignored).parent_path(),
                                      std::filesystem::canonical(file, ignored).parent_path()});
  });
  return Model(std::make_unique<Impl>(std::move(network), options));
}

Model Model::from_memory(std::span<const std::byte> bytes, const ModelOptions& options) {
  const std::string_view view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return blame("the model in memory",
               [&] { return Model(std::make_unique<Impl>(onnx::load_network(view, {options.data_folder}), options)); });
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
    return tensor.values;
  });
}

}  // namespace gltensor
