// A segment on a device. It needs the context current, if it has one.
#pragma once

#include "compiler/segment.h"
#include "runtime/tiled_run.h"

namespace gltensor::runtime {

class SegmentPlan {
 public:
  /// A run in progress: of the whole graph, of its tiles, or of nothing if all its outputs are constants.
  class Run {
   public:
    /// Draws up to `work`, and returns whether all is drawn.
    bool advance(std::int64_t work, const Executable::PassRunner& runner);
    [[nodiscard]] graph::NodePtr output(std::size_t output) const;

   private:
    friend class SegmentPlan;
    explicit Run(const SegmentPlan& plan) : plan_(plan) {}

    const SegmentPlan& plan_;
    std::optional<Executable::Run> whole_;
    std::unique_ptr<TiledRun> tiled_;
  };

  /// `device` may be null if it has no work. Tiles are joined on the host if `joiner` is.
  SegmentPlan(gl::Device* device, compiler::Segment segment, compiler::Tuning tuning, const Evaluator* joiner);

  [[nodiscard]] const std::vector<compiler::Segment::Output>& outputs() const { return segment_.outputs; }
  /// Whether a run can draw that output straight into a picture.
  [[nodiscard]] bool draws_picture(std::size_t output) const;
  /// `pictures` may be shorter than the outputs, and has null for any that it cannot draw. Throws for an input that is
  /// not like its port.
  Run start(const std::vector<graph::NodePtr>& inputs, const std::vector<TexturePtr>& pictures = {});

  /// In the order in which they run. Each tile has all its kind's.
  void for_each_pass(const std::function<void(const compiler::Blueprint::Pass& pass, const Shape& shape,
                                              const std::string& where)>& visit) const;
  /// In multiply-adds.
  [[nodiscard]] std::int64_t work() const { return work_; }
  [[nodiscard]] std::size_t gpu_bytes() const;

 private:
  gl::Device* device_;
  compiler::Segment segment_;  // without the blueprint of `whole_`
  compiler::Tuning tuning_;
  const Evaluator* joiner_;
  std::optional<WholePlan> whole_;
  std::int64_t work_ = 0;
};

/// Throws `invalid_argument`, `shape_mismatch` or `type_mismatch` unless there is such a tensor for each port.
void check_inputs(const std::vector<compiler::Port>& ports, const std::vector<graph::NodePtr>& given);

}  // namespace gltensor::runtime
