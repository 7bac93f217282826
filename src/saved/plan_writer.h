// Compiling for a file. This includes neither the compiler nor GL.
#pragma once

#include <filesystem>
#include <map>

#include "compiler/script.h"
#include "gltensor/runtime/plan.h"

namespace gltensor::saved {

class PlanWriter {
 public:
  /// For that device, with its tuning. It keeps the device alive.
  PlanWriter(gl::Device& device, const PlanOptions& options);
  /// Throws `invalid_argument` for a limit that is below what ES 3.0 guarantees.
  PlanWriter(const Capabilities& device, const PlanOptions& options);
  PlanWriter(const PlanWriter&) = delete;
  PlanWriter& operator=(const PlanWriter&) = delete;
  ~PlanWriter();

  /// Returns its number. With `in_fp32` it ignores the options' precision. Throws as `compile` does, and `unsupported`
  /// for what a file cannot hold.
  std::size_t add_segment(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, bool in_fp32 = false);

  /// `settings` has the values of the inputs that have decided shapes. Throws `bad_file` or `limit_exceeded`.
  void save(const std::filesystem::path& file, std::vector<TensorInfo> inputs, std::vector<TensorInfo> outputs,
            const std::map<std::size_t, graph::ValuesPtr>& settings = {}, std::optional<compiler::Script> script = {});

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gltensor::saved
