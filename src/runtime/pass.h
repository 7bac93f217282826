#pragma once

#include <memory>
#include <vector>

#include "compiler/blueprint.h"
#include "gl/programs/filter.h"

namespace gltensor::runtime {

/// What a `graph::UserFilter` holds.
struct FilterCall {
  std::shared_ptr<gl::Filter> filter;
  std::vector<std::size_t> slots;  ///< For each of the node's inputs.
  gl::Sampling sampling;
};

/// A pass of a blueprint that is ready to draw, from textures for its sources into one for its output. It needs the
/// context current.
class Pass {
 public:
  /// What is to be drawn next.
  struct Cursor {
    std::size_t launch = 0;
    int row = 0;
  };
  /// In multiply-adds.
  struct Budget {
    std::int64_t allowed;
    std::int64_t drawn = 0;
    std::int64_t submitted = 0;  ///< What has been drawn since is kept within the driver's bound.
  };

  /// `call` has its shader, and `weights` its block, if it has one.
  Pass(compiler::Blueprint::Pass spec, const compiler::Layout& output, FilterCall call,
       std::shared_ptr<const gl::Buffer> weights);

  [[nodiscard]] const compiler::Blueprint::Pass& spec() const { return spec_; }
  [[nodiscard]] const Shape& shape() const { return layout_.shape; }
  [[nodiscard]] const gl::Buffer* weights() const { return weights_.get(); }

  // The textures that the next three use. They must live until then.
  void set_source(std::size_t source, gl::Texture* texture);
  void set_output(gl::Texture& texture);

  void submit();
  /// With `for_good`, its textures will always be these, so no run has to check them or look anything up.
  void prepare(bool for_good);
  /// Draws from `cursor` on, as far as the budget goes, and returns whether the pass is done.
  bool run(Cursor& cursor, Budget& budget);

 private:
  class SamplingOverride;

  [[nodiscard]] gl::Draw draw_of(const compiler::Launch& launch);
  void begin();
  /// Flushes, if `work` more would make the submission too long.
  void make_room(std::int64_t work, Budget& budget) const;

  compiler::Blueprint::Pass spec_;
  compiler::Layout layout_;
  FilterCall call_;
  std::shared_ptr<const gl::Buffer> weights_;
  std::vector<std::pair<gl::Texture*, gl::Sampling>> sources_;  // each with its own sampling, while the pass's is on it
  // What a draw refers to.
  std::vector<const gl::Texture*> inputs_;
  std::vector<gl::Attachment> layers_;
  gl::UniformBlocks::Range block_{};
  std::vector<gl::Filter::Command> commands_;  // for each page, if it is prepared for good
};

}  // namespace gltensor::runtime
