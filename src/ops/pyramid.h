// An image at smaller sizes, so that a wide filter takes no more taps than a narrow one.
#pragma once

#include <array>

#include "ops/sampling.h"

namespace gltensor::ops {

/// The mean of each square of `factor` pixels a side, which is a power of two. The last ones repeat the image's edge.
NodePtr shrunk(const Call& op, NodePtr image, std::int64_t factor);
/// The way back, to the size of `whole`, by linear interpolation. Unlike `resize`, it fetches no tables.
NodePtr enlarged(const Call& op, const NodePtr& image, std::int64_t factor, const Shape& whole);

class Pyramid {
 public:
  /// What an output pixel covers of one axis of the image, in pixels from its outer edge.
  struct Span {
    Expr centre;
    Expr length;
  };

  /// Spans that are longer than twice `longest_span` may alias.
  Pyramid(const Call& op, NodePtr image, std::int64_t longest_span);

  /// A tent filter as wide as the spans of the rows and the columns, on the level where it has at most four taps.
  Expr sample(Recorder& recorder, const Exprs& at, const std::array<Span, 2>& spans, Border border) const;

 private:
  struct Level {
    std::array<std::int64_t, 2> size;
    std::int64_t left;  ///< In `atlas_`.
  };

  NodePtr image_;
  NodePtr atlas_;  ///< The levels after the image itself, side by side.
  std::vector<Level> levels_;
};

}  // namespace gltensor::ops
