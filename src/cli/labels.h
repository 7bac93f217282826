#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gltensor/runtime/tensor.h"

namespace gltensor::cli {

/// One for each line of UTF-8 text, up to the last that is not blank.
std::vector<std::string> parse_labels(std::string_view bytes);

/// Whether each item has a score for each label, along an axis of its own.
bool has_scores_for(const Shape& shape, const std::vector<std::string>& labels);
/// The best classes of each item, from the first output that has such scores.
/// Scores that are not probabilities go through softmax. Throws `shape_mismatch` if there is no such output.
std::string top_classes(const std::vector<Tensor>& outputs, const std::vector<std::string>& labels, std::size_t count);

}  // namespace gltensor::cli
