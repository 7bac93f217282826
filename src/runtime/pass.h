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
  using Sources = std::vector<gl::Texture*>;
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
       std::shared_ptr<const gl::Buffer> weights)
      : spec_(std::move(spec)), layout_(output), call_(std::move(call)), weights_(std::move(weights)) {}

  [[nodiscard]] const compiler::Blueprint::Pass& spec() const { return spec_; }
  [[nodiscard]] const Shape& shape() const { return layout_.shape; }
  [[nodiscard]] const gl::Buffer* weights() const { return weights_.get(); }

  void submit(const Sources& sources, gl::Texture& output) const;
  void prepare(const Sources& sources, gl::Texture& output) const;
  /// Draws from `cursor` on, as far as the budget goes, and returns whether the pass is done.
  bool run(const Sources& sources, gl::Texture& output, Cursor& cursor, Budget& budget) const;

 private:
  /// Gives `use` each launch from `first` on, and its draw, for as long as it returns true.
  template <class Use>
  void for_each_draw(const Sources& sources, gl::Texture& output, std::size_t first, const Use& use) const;

  compiler::Blueprint::Pass spec_;
  compiler::Layout layout_;
  FilterCall call_;
  std::shared_ptr<const gl::Buffer> weights_;
};

}  // namespace gltensor::runtime
