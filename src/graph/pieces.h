// Long loops as several short ones, side by side, and a second reduction that combines their results.
#pragma once

#include "graph/record.h"

namespace gltensor::graph {

/// What `reduce` makes, in about this many pieces. Their results keep full precision.
std::shared_ptr<Node> reduce_in_pieces(const Result& result, const Combiner& combine, const Sizes& loops,
                                       const LoopBody& body, Blocking blocking, std::int64_t pieces);
/// The same for a `Reduce` that exists. The result's one input is the pieces.
std::shared_ptr<Node> in_pieces(const Node& node, std::int64_t pieces);

}  // namespace gltensor::graph
