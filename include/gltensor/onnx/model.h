// ONNX models. This is the library `gltensor::onnx`, and `gltensor.h` does not include it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gltensor/runtime/tune.h"

namespace gltensor {

namespace onnx {
class Runner;
}

struct Dimension {
  std::optional<std::int64_t> size{};  ///< Unset if it is symbolic.
  std::string name{};                  ///< A symbolic size's, if it has one.
};

/// An input or an output, as the model declares it.
struct TensorInfo {
  std::string name;
  DataType type = DataType::float32;
  std::optional<std::vector<Dimension>> dimensions{};  ///< Unset if even their number is open.
  /// An input whose values decide a shape, as Reshape's second does. They are read on the host.
  bool decides_shapes = false;

  /// Throws `shape_mismatch` unless every size is fixed.
  [[nodiscard]] Shape shape() const;
};

/// As "float32 [batch, 3, 224, 224]".
[[nodiscard]] std::string to_string(const TensorInfo& info);

struct ModelOptions {
  /// For `Model::run`. A quantised model ignores it: its tensors are bytes, and rounding its floats would change them.
  Precision precision = Precision::fp32;
  /// How many plans `Model::run` keeps. The one used longest ago makes way for a new one.
  std::size_t max_plans = 4;
  /// The only folder that external data is read from. By default it is the file's, and a model in memory has none.
  std::filesystem::path data_folder{};
};

/// A model's graph and weights. Move-only, and it belongs to no context.
///
/// Loading throws `bad_file`, `limit_exceeded`, or `unsupported` with every node that cannot run. If the inputs' shapes
/// are all fixed, it also throws what the operators would for them.
class Model {
 public:
  [[nodiscard]] static Model load(const std::filesystem::path& file, const ModelOptions& options = {});
  /// `bytes` is not used after the call.
  [[nodiscard]] static Model from_memory(std::span<const std::byte> bytes, const ModelOptions& options = {});

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  /// Without the weights, which some files list as inputs too.
  [[nodiscard]] const std::vector<TensorInfo>& inputs() const;
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const;

  /// Takes a tensor for each input, from the host or on the GPU, and returns as `Plan::run` does. It compiles a plan
  /// for each new combination of context, shapes, and values that decide shapes. One thread at a time may call it.
  /// Throws `shape_mismatch` or `type_mismatch` with the name of the input or node, and as `compile` does.
  std::vector<Tensor> run(GLContext& context, const std::vector<Tensor>& inputs);

  /// `gltensor::tune` for the plan that `run` would use with these inputs. Later runs use the winners.
  /// Throws as `run` does, and `unsupported` if the model's shapes depend on its data.
  TuningReport tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget);

  /// The model as an operator: it only records, so it takes placeholders, and fuses with the work around it.
  /// Throws as `run` does, and `unbound` if a placeholder would decide a shape.
  [[nodiscard]] std::vector<Tensor> operator()(const std::vector<Tensor>& inputs) const;

 private:
  explicit Model(std::unique_ptr<onnx::Runner> runner);

  std::unique_ptr<onnx::Runner> runner_;
};

}  // namespace gltensor
