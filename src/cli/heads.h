// What a model's outputs say of a photo, going by their shapes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gltensor/vision/detection.h"

namespace gltensor::cli {

/// A model's outputs for one photo, as the real values that they stand for.
struct HeadInput {
  std::vector<Tensor> outputs;
  Size size;                 ///< Of the model's input.
  std::int64_t channels;     ///< The same.
  std::vector<float> range;  ///< A mask's values for none and all, if they are not 0 and 1.
  bool is_named = false;     ///< The user has named the head, so shapes that could also be another's will do.
};

/// One of these is set. Positions are pixels of the model's input.
struct Findings {
  std::optional<Detections> candidates{};
  Tensor points{};                       ///< [N, K, 2 or 3].
  Tensor mask{};                         ///< [1, 1, H, W].
  Tensor classes{};                      ///< Integers [1, H, W], where 0 is the background.
  std::optional<std::size_t> picture{};  ///< The number of an output that is a picture in its own right.
};

struct Head {
  std::string_view name;
  /// Nothing if the outputs do not have its shapes. It only records.
  std::optional<Findings> (*read)(const HeadInput& input);
};

/// In the order in which they are tried.
const std::vector<Head>& heads();
/// The one that is named, or with no name the first that fits, if any. Throws `shape_mismatch` if a named one does not.
std::optional<std::pair<Head, Findings>> read_head(HeadInput input, const std::string& name);

// In box_heads.cc.
std::optional<Findings> read_ssd(const HeadInput& input);
std::optional<Findings> read_yolo_v5(const HeadInput& input);
std::optional<Findings> read_yolo_v8(const HeadInput& input);
std::optional<Findings> read_yolox(const HeadInput& input);
std::optional<Findings> read_yunet(const HeadInput& input);
std::optional<Findings> read_nanodet(const HeadInput& input);
std::optional<Findings> read_fastestdet(const HeadInput& input);
std::optional<Findings> read_boxes(const HeadInput& input);

/// 1 for each of x and y, or the input's sides if none of `positions` is past 2, since many models give shares of
/// those.
Tensor pixels_per_unit(const Tensor& positions, Size size);

}  // namespace gltensor::cli
