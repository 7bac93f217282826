#include "onnx/loading.h"

#include <algorithm>

#include "core/files.h"
#include "onnx/reader.h"
#include "onnx/recording.h"
#include "runtime/access.h"

namespace gltensor::onnx {
namespace {

/// Records the model where its inputs' shapes are known, so that what the operators refuse is refused at load.
void rehearse(const Program& program) {
  // It stands for a context, which recording never looks into.
  const auto nowhere = std::make_shared<char>();
  std::vector<Tensor> inputs;
  for (const TensorInfo& info : program.inputs) {
    const auto is_fixed = [](const Dimension& dimension) { return dimension.size.has_value(); };
    if (info.decides_shapes || !info.dimensions ||
        !std::all_of(info.dimensions->begin(), info.dimensions->end(), is_fixed)) {
      return;
    }
    const Shape shape = blame("input " + in_quotes(info.name), [&] { return info.shape(); });
    const auto node = std::make_shared<graph::Node>("input", shape, info.type, graph::Placeholder{});
    node->context = nowhere;
    inputs.push_back(runtime::Access::tensor(node));
  }
  Recording(program, inputs).finish();
}

}  // namespace

Program load_program(std::string_view bytes, const DataFolder& folder, const Limits& limits) {
  Program program = link(read_model(bytes, folder, limits), limits);
  rehearse(program);
  return program;
}

Program load_program(const std::filesystem::path& file, const std::filesystem::path& data_folder) {
  return blame(file.string(), [&] {
    const std::string bytes = read_file(file, Limits().file_bytes);
    if (!data_folder.empty()) return load_program(bytes, DataFolder{data_folder});
    std::error_code ignored;
    return load_program(bytes, DataFolder{std::filesystem::absolute(file, ignored).parent_path(),
                                          std::filesystem::canonical(file, ignored).parent_path()});
  });
}

}  // namespace gltensor::onnx
