#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/schedule.h"

namespace gltensor::runtime {

/// A schedule, with the textures of its inputs and outputs. It needs the context current.
class Executable {
 public:
  /// Runs one pass when it is given the means, perhaps to time it.
  using PassRunner = std::function<void(const std::function<void()>& pass)>;

  /// A repeated request is made ready in full, so that no run has to compile or allocate.
  Executable(gl::Device& device, const Request& request);

  /// A run in progress. However it ends, the executable does not go on holding the caller's textures.
  class Run {
   public:
    /// `inputs` are like the placeholders. An output with a texture in `targets`, which may be shorter, goes there.
    Run(Executable& executable, const std::vector<graph::NodePtr>& inputs, const std::vector<TexturePtr>& targets);

    /// Draws up to `work`, and returns whether all is drawn.
    bool advance(std::int64_t work, const PassRunner& runner = {});
    [[nodiscard]] std::vector<graph::NodePtr> outputs() const;

   private:
    std::unique_ptr<Executable, void (*)(Executable*)> executable_;
    std::vector<Resident> borrowed_;
    std::size_t step_ = 0;
    Pass::Cursor cursor_;
  };

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t gpu_bytes() const;

 private:
  /// Where host data for an input is uploaded.
  struct Staging {
    TexturePtr texture;
    std::weak_ptr<const graph::HostData> holds;
  };

  TexturePtr lease(std::size_t value) const;
  TexturePtr input_texture(std::size_t input, const graph::NodePtr& given);
  TexturePtr output_texture(std::size_t output);
  void set_output(std::size_t output, const TexturePtr& texture);
  void check_targets(const std::vector<TexturePtr>& targets) const;
  void prepare();
  void drop_ends();
  [[nodiscard]] Pass::Sources sources_of(const Schedule::Step& step) const;

  gl::Device& device_;
  Tuning tuning_;
  Schedule schedule_;
  std::vector<Staging> staging_;
  std::vector<std::vector<TexturePtr>> spare_outputs_;
  bool prepared_ = false;
  bool running_ = false;
};

}  // namespace gltensor::runtime
