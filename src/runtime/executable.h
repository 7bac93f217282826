#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/pass.h"
#include "runtime/resident.h"

namespace gltensor::runtime {

/// A blueprint on a device, with its programs, weights and textures. It needs the context current.
class Executable {
 public:
  /// Runs one pass when it is given the means, perhaps to time it.
  using PassRunner = std::function<void(const std::function<void()>& pass)>;

  /// A run in progress. However it ends, the executable does not go on holding the caller's textures.
  class Run {
   public:
    /// `texture_of_input` is asked for each input that a pass reads, in `input_layout`. An output with a texture in
    /// `destinations`, which may be shorter, goes there.
    Run(Executable& executable, const std::function<TexturePtr(std::size_t input)>& texture_of_input,
        const std::vector<TexturePtr>& destinations);
    Run(Run&& other) noexcept;
    Run& operator=(Run&& other) = delete;
    ~Run();

    /// Draws up to `work`, and returns whether all is drawn.
    bool advance(std::int64_t work, const PassRunner& runner = {});
    [[nodiscard]] graph::NodePtr output(std::size_t output) const;

   private:
    explicit Run(Executable& executable);

    Executable* executable_;  // null once it is moved from
    std::size_t pass_ = 0;
    Pass::Cursor cursor_;
  };

  [[nodiscard]] const std::vector<Pass>& passes() const { return passes_; }
  /// Null for an input that no pass reads.
  [[nodiscard]] const compiler::Layout* input_layout(std::size_t input) const;
  [[nodiscard]] const compiler::Layout& output_layout(std::size_t output) const {
    return tensors_[outputs_[output]].layout;
  }
  /// The executable's own texture for that input, to copy it into.
  [[nodiscard]] const TexturePtr& staging(std::size_t input) const { return staging_[input]; }
  [[nodiscard]] std::size_t gpu_bytes() const;

 private:
  friend Executable instantiate(gl::Device& device, const compiler::Blueprint& blueprint);
  friend std::vector<graph::NodePtr> run_once(gl::Device& device, const compiler::Blueprint& blueprint,
                                              const std::vector<TexturePtr>& destinations);

  /// Uploads the weights, runs the prelude, and takes the textures of the intermediates.
  Executable(gl::Device& device, const compiler::Blueprint& blueprint);

  void add_passes(const compiler::Blueprint& blueprint);
  void add_textures(const compiler::Blueprint& blueprint);
  void make_ready();
  void prepare_passes();
  TexturePtr& texture_of(std::size_t tensor) { return textures_[tensors_[tensor].texture]; }
  [[nodiscard]] TexturePtr lease_for(std::size_t tensor) const;
  void take_output(std::size_t output, const TexturePtr& destination);
  [[nodiscard]] graph::NodePtr node_for(std::size_t output, TexturePtr texture) const;
  void check_destinations(const std::vector<TexturePtr>& destinations);
  void drop_ends();
  void connect(Pass& pass);

  gl::Device& device_;
  std::vector<compiler::Blueprint::StoredTensor> tensors_;
  std::vector<std::optional<std::size_t>> inputs_;
  std::vector<std::size_t> outputs_;
  std::vector<Pass> passes_;
  // One of each for each of the blueprint's textures. Those of the inputs and outputs are for each run to set.
  std::vector<StorageType> storages_;
  std::vector<TexturePtr> textures_;
  std::vector<Resident> borrowed_;  // which must stay as they are
  std::vector<TexturePtr> staging_;
  std::vector<bool> is_fixed_;  // for each texture: whether it is the executable's own, and the same in every run
  std::vector<std::size_t> open_passes_;  // those with any other
  // For each output, the tensors of earlier runs. One that the caller has dropped serves again, with its texture.
  std::vector<std::vector<graph::NodePtr>> spare_outputs_;
  // Of the run in progress.
  std::vector<Resident> given_;
  std::vector<graph::NodePtr> results_;
  bool prepared_ = false;
  bool running_ = false;
};

// These throw `out_of_memory`. The blueprint must be for this device's target, and is not needed afterwards.

/// Makes a blueprint ready in full, so that no run has to compile or allocate.
Executable instantiate(gl::Device& device, const compiler::Blueprint& blueprint);
/// Runs a blueprint that has no inputs, and gives its outputs as data on the GPU.
std::vector<graph::NodePtr> run_once(gl::Device& device, const compiler::Blueprint& blueprint,
                                     const std::vector<TexturePtr>& destinations = {});

}  // namespace gltensor::runtime
