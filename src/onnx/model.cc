#include "gltensor/onnx/model.h"

#include "gl/access.h"
#include "onnx/loading.h"
#include "onnx/recording.h"
#include "onnx/runner.h"

namespace gltensor {

Shape TensorInfo::shape() const {
  std::vector<std::int64_t> sizes;
  for (const Dimension& dimension : dimensions.value_or(std::vector<Dimension>(1))) {
    if (!dimension.size) fail(ErrorCode::shape_mismatch, "{} is {}, so its shape is not fixed", in_quotes(name), *this);
    sizes.push_back(*dimension.size);
  }
  return Shape(sizes);
}

std::string to_string(const TensorInfo& info) {
  if (!info.dimensions) return text("{} of any shape", info.type);
  std::vector<std::string> sizes;
  for (const Dimension& dimension : *info.dimensions) {
    sizes.push_back(dimension.size           ? text("{}", *dimension.size)
                    : dimension.name.empty() ? "?"
                                             : escaped(dimension.name));
  }
  return text("{} [{}]", info.type, join(sizes));
}

Model Model::load(const std::filesystem::path& file, const ModelOptions& options) {
  return Model(std::make_unique<onnx::Runner>(onnx::load_program(file, options.data_folder), options));
}

Model Model::from_memory(std::span<const std::byte> bytes, const ModelOptions& options) {
  const std::string_view view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return blame("the model in memory", [&] {
    return Model(
        std::make_unique<onnx::Runner>(onnx::load_program(view, onnx::DataFolder{options.data_folder}), options));
  });
}

Model::Model(std::unique_ptr<onnx::Runner> runner) : runner_(std::move(runner)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

const std::vector<TensorInfo>& Model::inputs() const { return gl::Access::held(runner_, "Model")->program().inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return gl::Access::held(runner_, "Model")->program().outputs; }

std::vector<Tensor> Model::run(GLContext& context, const std::vector<Tensor>& inputs) {
  return gl::Access::held(runner_, "Model")->run(context, inputs);
}

TuningReport Model::tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget) {
  return gl::Access::held(runner_, "Model")->tune(context, inputs, budget);
}

std::vector<Tensor> Model::operator()(const std::vector<Tensor>& inputs) const {
  return onnx::Recording(gl::Access::held(runner_, "Model")->program(), inputs).finish();
}

}  // namespace gltensor
