#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gltensor/core/tensor_info.h"
#include "gltensor/gl/filter.h"
#include "gltensor/runtime/tensor.h"

namespace gltensor {

/// One shader of a plan, and the tensor that it stores.
struct PassInfo {
  std::string name;  ///< The operators fused into it.
  Shape shape;
  int draws = 0;
  double gpu_seconds = 0;  ///< From `Plan::profile` only.
  /// Two for each multiply-add of a convolution or matrix product, one for each step of another reduction, and
  /// otherwise one for each result.
  double operations = 0;
  std::int64_t work = 0;  ///< Its part of `Plan::work`. A slice of that much is this whole pass.
  /// The layers of a model that it computes, as messages name them. A layer may be in several passes.
  std::vector<std::string> layers{};
  /// What the compiler expected, in choosing how to run it. It is a guess for a GPU that gltensor does not know.
  double estimated_seconds = 0;
};

class PlanRun;

/// A graph whose shaders, weights and textures are ready, to run for every frame. Move-only.
class Plan {
 public:
  /// Makes a saved plan ready, with neither a model's reader nor the compiler. A driver runs the GLSL in it, so trust
  /// the file as you would code. Throws `bad_file` if it is damaged, `limit_exceeded` or `unsupported` if it needs more
  /// than this device has, `unsupported` for a later format, and `out_of_memory`. The file is mapped during the call,
  /// so nothing may shorten it meanwhile.
  [[nodiscard]] static Plan load(GLContext& context, const std::filesystem::path& file);
  /// `bytes` is not used after the call.
  [[nodiscard]] static Plan from_memory(GLContext& context, std::span<const std::byte> bytes);

  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// They have names only in the saved plan of a model. An output's size is symbolic where the data decides it.
  [[nodiscard]] const std::vector<TensorInfo>& inputs() const;
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const;

  /// Takes a tensor for each placeholder, and returns without waiting for the GPU. The outputs stay valid for as long
  /// as they are held; once they are dropped, a later run uses their textures again.
  ///
  /// It compiles and allocates nothing, apart from a further set of outputs while earlier ones are held, and, the first
  /// time, a pass for an input that is an expression or lies on the GPU in another layout than the plan's.
  /// Throws `shape_mismatch`, `type_mismatch` or `wrong_context` for an input that is not like its placeholder.
  ///
  /// A model's saved plan waits where data decides a branch, a loop or an output's size. It throws `invalid_argument`
  /// if an input that decides shapes has other values than it was saved with.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);
  /// The same, with the first outputs going straight into `textures` as by `Tensor::write_to`.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures);

  /// Begins a run and draws nothing, so that the host can spread it between its own frames. It throws as `run` does.
  /// Until that run is done or destroyed, another one of this plan throws `invalid_state`.
  [[nodiscard]] PlanRun start(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures = {});

  /// An estimate of one run's multiply-adds, with other operations counted as such.
  [[nodiscard]] std::int64_t work() const;
  [[nodiscard]] std::vector<PassInfo> passes() const;
  /// Runs once, and times each pass alone: with timer queries where they can be trusted, else by waiting for the GPU.
  [[nodiscard]] std::vector<PassInfo> profile(const std::vector<Tensor>& inputs);
  /// The textures and buffers that it holds: weights, inputs, intermediates and outputs.
  [[nodiscard]] std::size_t gpu_bytes() const;

 private:
  friend struct runtime::Access;
  friend class PlanRun;
  struct Impl;
  explicit Plan(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

/// One run of a plan, in slices. Move-only. It keeps the plan, its inputs and its textures alive; the texels of those
/// textures must be left alone until it is done. Destroying it abandons the run.
class PlanRun {
 public:
  PlanRun(PlanRun&& other) noexcept;
  PlanRun& operator=(PlanRun&& other) noexcept;
  PlanRun(const PlanRun&) = delete;
  PlanRun& operator=(const PlanRun&) = delete;
  ~PlanRun();

  /// Hands the GPU up to `work` more of `Plan::work`, and returns whether that was the last. It does not wait. A slice
  /// has at least one row of one pass, or the whole of a user's filter. If it throws, the run is over and has no
  /// outputs.
  bool advance(std::int64_t work);
  /// Throws `invalid_state` unless the run is done.
  [[nodiscard]] const std::vector<Tensor>& outputs() const;

 private:
  friend class Plan;
  struct Impl;
  explicit PlanRun(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

/// Plans `outputs` as a function of the placeholders `inputs`. What depends on none of them is computed here, once.
/// Throws `unbound` for a placeholder that is needed and not listed, `invalid_argument` for an input that is none or is
/// listed twice, `limit_exceeded`, and `out_of_memory`.
[[nodiscard]] Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                           const PlanOptions& options = {});

/// Writes what `compile` would make in this context, with its tuning, for `Plan::load`. Throws as `compile` does,
/// `unsupported` for a user's filter or a tensor that is on the GPU, and `bad_file` if the file cannot be written.
void save_plan(const std::filesystem::path& file, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
               GLContext& context, const PlanOptions& options = {});
/// The same for any device, untuned. The plan for `Capabilities()` runs on all of them. It also throws
/// `invalid_argument` for a limit that is below what ES 3.0 guarantees.
void save_plan(const std::filesystem::path& file, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
               const Capabilities& device, const PlanOptions& options = {});

struct SavedPlanInfo {
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  PlanOptions options;  ///< Its precision and its arithmetic.
  std::string target;   ///< The renderer that it was compiled for.
};

/// What a saved plan holds, with no context. Throws as `Plan::load` does for the file itself.
[[nodiscard]] SavedPlanInfo saved_plan_info(const std::filesystem::path& file);

/// `Tensor::eval` for several tensors, so that the work that they share is done once.
[[nodiscard]] std::vector<Tensor> eval(const std::vector<Tensor>& tensors, const PlanOptions& options = {});

/// What a context keeps for reuse. Plans and tensors hold their own, which does not count here.
struct CacheUsage {
  std::size_t programs = 0;        ///< At most 256.
  std::size_t texture_bytes = 0;   ///< At most 128 MiB.
  std::size_t transfer_bytes = 0;  ///< In pixel buffers; at most 256 MiB.
};

[[nodiscard]] CacheUsage cache_usage(GLContext& context);
void release_caches(GLContext& context);

}  // namespace gltensor
