// Exporters often take the shape of a tensor only to give it back to a reshape. If one of its sizes is a count of rows,
// that would take a plan for each count. So such a list also carries what it would be with the padding.
#pragma once

#include "model/network.h"

namespace gltensor::model {

/// A layer's results, if it reads, moves or applies such a list in a way that holds for every count.
std::optional<Items> lower_with_bounds(const Layer& layer, const Items& inputs, Scope& scope);

}  // namespace gltensor::model
