// ONNX and TensorFlow Lite models. They are in the library `gltensor::model`, and `gltensor.h` does not include this.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/runtime/explain.h"
#include "gltensor/runtime/tune.h"

namespace gltensor {

struct ModelOptions {
  /// For `Model::run`. A quantised model ignores it: its tensors are bytes, and rounding its floats would change them.
  Precision precision = Precision::fp32;
  /// How many plans `Model::run` keeps. The one used longest ago makes way for a new one.
  std::size_t max_plans = 4;
  /// The only folder that external data is read from. By default it is the file's, and a model in memory has none.
  std::filesystem::path data_folder{};
  /// What `Calibration::save` wrote. The layers that it lists stay in float32, and the rest use `Precision::fp16`,
  /// whatever `precision` is. Loading throws `bad_file`, or `unknown_name` if it was made for another model.
  std::filesystem::path precision_file{};
  /// These two are as in `PlanOptions`.
  Precision arithmetic = Precision::fp32;
  std::size_t max_bytes = 0;
  /// Which model of a MediaPipe .task bundle to load, if it has several; `bundled_models` lists them. Loading throws
  /// `invalid_argument` if it is needed and empty, and `unknown_name` if there is none such, each with that list.
  std::string member{};
};

struct CalibrationOptions {
  double tolerance = 1e-2;  ///< The relative L2 error that any output may have, against float32 throughout.
  /// No trial starts after this. The answer is then still within the tolerance, but has more layers than it needs.
  std::chrono::duration<double> budget = std::chrono::minutes(5);
};

struct Calibration {
  std::vector<std::string> fp32_layers{};  ///< As messages name them.
  double fp16_error = 0;                   ///< With none of them in float32.
  double error = 0;  ///< With all of them. It is past the tolerance only if float32's own rounding is.
  bool ran_out_of_time = false;

  /// Writes the file that `ModelOptions::precision_file` takes. Throws `bad_file`.
  void save(const std::filesystem::path& file) const;
};

enum class ModelFormat { onnx, tflite };

/// What a model is made of. A layer is one node of its file, with functions expanded.
struct ModelInfo {
  std::string producer{};
  std::int64_t opset = 0;                  ///< ONNX's.
  std::int64_t weights = 0;                ///< The elements of all its tensors.
  std::map<std::string, int> operators{};  ///< How many layers have each.
  /// It quantises more than once, so that one step of difference in a value spreads through the layers after it.
  bool is_quantized = false;
  bool has_halves = false;  ///< In its outputs, or in weights that are not just widened.
  ModelFormat format = ModelFormat::onnx;
  /// It has 8-bit weights in TensorFlow Lite's layers, or in an LSTM. If their inputs are floats, they stay so here,
  /// where the format's own runtime rounds them to 8 bits too.
  bool has_quantized_weights = false;
};

using TensorsByName = std::map<std::string, Tensor, std::less<>>;

struct LayerResult {
  std::string layer;            ///< As messages name it.
  std::vector<Tensor> outputs;  ///< On the GPU. Those that are made of constants alone are left out.
};

/// A model that runs one layer at a time, to look at the values in between. Move-only. It keeps the model's weights,
/// and the results that later layers need.
class LayerRun {
 public:
  LayerRun(LayerRun&& other) noexcept;
  LayerRun& operator=(LayerRun&& other) noexcept;
  LayerRun(const LayerRun&) = delete;
  LayerRun& operator=(const LayerRun&) = delete;
  ~LayerRun();

  /// Computes the next layer, fused with no other. Nothing after the last. Throws as `Model::run` does.
  std::optional<LayerResult> next();

 private:
  friend class Model;
  struct Impl;
  explicit LayerRun(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

/// A model's graph and weights. Move-only, and it belongs to no context. A file's contents tell its format.
///
/// Loading throws `bad_file`, `limit_exceeded`, or `unsupported` with every node that cannot run. If the inputs' shapes
/// are all fixed, it also throws what the operators would for them.
class Model {
 public:
  /// The file is mapped during the call, so nothing may shorten it meanwhile.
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
  /// Positions in those lists. Each throws `unknown_name`, with the names that there are.
  [[nodiscard]] std::size_t input_index(std::string_view name) const;
  [[nodiscard]] std::size_t output_index(std::string_view name) const;
  [[nodiscard]] const ModelInfo& info() const;

  /// Takes a tensor for each input, from the host or on the GPU, and returns as `Plan::run` does. It compiles a plan
  /// for each new combination of context, shapes, and values that decide shapes. One thread at a time may call it.
  /// Throws `shape_mismatch` or `type_mismatch` with the name of the input or node, and as `compile` does.
  std::vector<Tensor> run(GLContext& context, const std::vector<Tensor>& inputs);
  /// The same by name. It also throws `unknown_name`, and `unbound` for an input that is missing.
  TensorsByName run_by_name(GLContext& context, const TensorsByName& inputs);
  /// The same for debugging, with each input and each layer's results stored as a run in `precision` would store them.
  [[nodiscard]] LayerRun run_by_layer(GLContext& context, const std::vector<Tensor>& inputs, Precision precision) const;

  /// The plan that `run` uses for inputs like these, shared with the model. It takes all the inputs, and ignores those
  /// that decide shapes. Null if the model's shapes or branches depend on its data, or its loops are long. Throws as
  /// `run` does.
  [[nodiscard]] std::shared_ptr<Plan> plan(GLContext& context, const std::vector<Tensor>& inputs);

  // Each of the next three throws as `run` does, and `unsupported` if the model takes several plans.

  /// `Plan::profile` for that plan. Each pass names the layers that it computes.
  [[nodiscard]] std::vector<PassInfo> profile(GLContext& context, const std::vector<Tensor>& inputs);
  /// `gltensor::explain` for that plan, on any device and with no context. Only the inputs' shapes and types count, and
  /// the values of those that decide shapes.
  [[nodiscard]] PlanReport explain(const Capabilities& device, const std::vector<Tensor>& inputs) const;
  /// `gltensor::tune` for that plan. Later runs use the winners.
  TuningReport tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget);

  /// Writes all that `run` would compile for inputs like these, with the context's tuning, for `Plan::load`. Throws as
  /// `run` does, `unsupported` if data decides the shape of more than an output, and `bad_file`.
  void save_plan(const std::filesystem::path& file, GLContext& context, const std::vector<Tensor>& inputs) const;
  /// The same for any device, untuned and with no context. The inputs count as they do for `explain`.
  void save_plan(const std::filesystem::path& file, const Capabilities& device,
                 const std::vector<Tensor>& inputs) const;

  /// Finds a small set of layers that, kept in float32, bring the model in halves within a tolerance for every sample.
  /// A sample has a tensor for each input. The model itself does not change. Throws as `run` does, and
  /// `invalid_argument` if there are no samples.
  [[nodiscard]] Calibration calibrate(GLContext& context, const std::vector<std::vector<Tensor>>& samples,
                                      const CalibrationOptions& options = {}) const;

  /// The model as an operator: it only records, so it takes placeholders, and fuses with the work around it.
  /// Throws as `run` does, and `unbound` if a placeholder would decide a shape or a branch.
  [[nodiscard]] std::vector<Tensor> operator()(const std::vector<Tensor>& inputs) const;

 private:
  struct Impl;
  explicit Model(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace gltensor
