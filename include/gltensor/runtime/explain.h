// The plan that a device would run, made with no device.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gltensor/core/capabilities.h"
#include "gltensor/runtime/plan.h"

namespace gltensor {

/// The strings here and in `PlanReport::listings` are for people, and their wording may change.
struct PassReport : PassInfo {
  std::string stored_because{};  ///< Why fusion stopped here.
  std::string layout{};          ///< Of its result.
  std::string texture{};         ///< The storage and size of the one that holds its result.
  std::string variant{};         ///< Empty if it has no loop.
  std::size_t bytes_read = 0;    ///< The size of its sources and weights, each counted once.
  std::size_t bytes_written = 0;
  std::optional<std::size_t> program{};  ///< In `PlanReport::programs`. Unset for a user's filter.
  std::int64_t fragments = 0;            ///< Of all its draws.
  std::int64_t steps = 0;                ///< Of its shader's loop. None if it has no loop, or one that rarely runs.
};

struct PlanReport {
  struct Listing {
    std::string graph_pass;  ///< Such as "fuse".
    std::string text;        ///< What the compiler has made by the end of that.
  };

  std::vector<PassReport> passes;
  /// The fragment shaders, all different, as the driver is given them outside debug mode.
  std::vector<std::string> programs;
  std::size_t gpu_bytes = 0;  ///< As `Plan::gpu_bytes`, before any run.
  std::vector<Listing> listings;
  std::size_t tiles = 1;  ///< With more, the passes, programs and listings are those of the middle one.
};

/// What `compile(inputs, outputs, options)` would make, untuned, on a device with these capabilities. It uses no
/// context. Work that depends on no input is done when a plan is compiled, and so is not among the passes.
/// Throws as `compile` does, and `invalid_argument` for a limit that is below what ES 3.0 guarantees.
[[nodiscard]] PlanReport explain(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                                 const Capabilities& device, const PlanOptions& options = {});

}  // namespace gltensor
