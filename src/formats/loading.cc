// Tells a model's format by its contents.
#include "onnx/loading.h"
#include "core/files.h"
#include "core/format.h"
#include "model/runner.h"
#include "tflite/loading.h"

namespace gltensor {
namespace {

model::Network network_in(std::string_view bytes, const ModelOptions& options, const onnx::DataFolder& folder) {
  const std::optional<std::string_view> tflite = tflite::model_in(bytes, options.member);
  return tflite ? tflite::load_network(*tflite) : onnx::load_network(bytes, folder);
}

}  // namespace

Model Model::load(const std::filesystem::path& file, const ModelOptions& options) {
  model::Network network = blame(file.string(), [&] {
    const MappedFile mapped(file, model::Limits().file_bytes);
    const std::string_view bytes = mapped.bytes();
    if (!options.data_folder.empty()) return network_in(bytes, options, {options.data_folder});
    std::error_code ignored;
    return network_in(bytes, options,
                      {std::filesystem::absolute(file, ignored).parent_path(),
                       std::filesystem::canonical(file, ignored).parent_path()});
  });
  return Model(std::make_unique<Impl>(std::move(network), options));
}

Model Model::from_memory(std::span<const std::byte> bytes, const ModelOptions& options) {
  const std::string_view view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return blame("the model in memory", [&] {
    return Model(std::make_unique<Impl>(network_in(view, options, {options.data_folder}), options));
  });
}

}  // namespace gltensor
