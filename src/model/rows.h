#pragma once

#include "model/item.h"

namespace gltensor::model {

/// Gives a layer's results the rows of its inputs, if each of their rows comes from the same row of those alone, as the
/// layer's formulas show. Padding then does no harm. Otherwise it returns false, and the results are of no use.
[[nodiscard]] bool pass_rows_on(const Items& inputs, Items& results);

}  // namespace gltensor::model
