// A 3x3 convolution with a quarter of the multiplications: Winograd's F(4x4, 3x3), in three passes.
//
// The first turns each 6x6 patch of the input into 36 points. The second is a matrix product for each point. The third
// turns 36 products into 4x4 results. Where those are not finite, as beside an infinity or after an overflow on the
// way, it computes the convolution as it is written.
#pragma once

#include <array>
#include <functional>

#include "graph/node.h"

namespace gltensor::compiler {

/// The nodes of the three passes, in order.
using Winograd = std::array<graph::NodePtr, 3>;

/// The result's node, if `node` is a convolution that can be done this way and `is_better` says that it should be.
graph::NodePtr by_winograd(const graph::Node& node, const std::function<bool(const Winograd&)>& is_better);

/// That of the products which stand for a convolution.
inline std::string winograd_signature(const graph::Node& convolution) { return "winograd " + convolution.signature; }

}  // namespace gltensor::compiler
