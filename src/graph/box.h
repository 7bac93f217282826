#pragma once

#include "graph/node.h"

namespace gltensor::graph {

/// Some elements of a tensor: a run of them along each axis.
struct Box {
  Sizes start;
  Sizes size;

  static Box all_of(const Shape& shape) { return {Sizes(shape.rank()), sizes_of(shape)}; }
  bool operator==(const Box&) const = default;
};

/// Row-major values for a box of a tensor of `shape`, from those of the whole, and the other way.
HostData values_in(const HostData& whole, const Shape& shape, const Box& box);
void put_values(const HostData& part, const Box& box, const Shape& shape, HostData& whole);

}  // namespace gltensor::graph
