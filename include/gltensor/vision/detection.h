// From a detector's outputs to the objects that it has found, with no readback. Positions are pixels of the model's
// input. Each takes the outputs for one image, with or without a batch axis, and throws `shape_mismatch`,
// `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include <span>
#include <vector>

#include "gltensor/runtime/image.h"

namespace gltensor {

/// A list whose length is fixed when it is recorded. An empty place has the label -1, and zeros for the rest.
struct Detections {
  Tensor boxes;        ///< float32 [N, 4]: left, top, right, bottom.
  Tensor scores;       ///< float32 [N].
  Tensor labels;       ///< int32 [N].
  Tensor keypoints{};  ///< float32 [N, K, 2], or [N, K, 3] with a score each, or no tensor.
};

struct AnchorOptions {
  /// One for each layer of the detector. Neighbours with the same stride share their cells.
  std::vector<int> strides{};
  /// The anchors of the first layer and of the last, as shares of the input's sides.
  float min_scale = 0.2F;
  float max_scale = 0.95F;
  /// Width over height. Each cell also has a square whose scale lies between its layer's and the next one's.
  std::vector<float> aspect_ratios{1};
  /// The first layer has three anchors instead, as in TensorFlow's SSDs: a square of scale 0.1, a wide and a tall one.
  bool three_in_first_layer = false;
  /// The anchors give only their centres, and offsets are in pixels, as in MediaPipe's detectors of faces and hands.
  bool centres_only = false;
};
/// An SSD's anchors, as a constant [N, 4] of the centre's x and y, the width and the height.
Tensor ssd_anchors(Size input, const AnchorOptions& options);

struct SsdOptions {
  /// What the offsets of a centre, and those of a size, are multiplied by. TensorFlow's SSDs have 0.1 and 0.2.
  float centre_variance = 1;
  float size_variance = 1;
  bool log_sizes = false;   ///< A size is the anchor's times the exponential of its offset, and not times the offset.
  bool y_first = false;     ///< Each pair of offsets is (y, x).
  bool background = false;  ///< Class 0 stands for no object, and is never chosen.
  bool logits = true;       ///< The scores have yet to go through a sigmoid.
};
/// `offsets` is [N, 4 + 2 K]: a centre, a size and K keypoints. `scores` is [N, classes]. Each gets its best class.
Detections decode_ssd(const Tensor& offsets, const Tensor& scores, const Tensor& anchors,
                      const SsdOptions& options = {});

/// How a YOLO model lays its candidates out. Each starts with a centre and a size.
enum class Yolo {
  v5,  ///< [N, 5 + classes], with a score for any object before those of the classes. v3 to v7 export this.
  v8,  ///< [4 + classes + 3 K, N], with K keypoints. v9 and YOLO11 export this too.
  x,   ///< As `v5`, but in cells of strides 8, 16 and 32, with logarithms for sizes.
};
struct YoloOptions {
  Yolo layout = Yolo::v8;
  Size input{};       ///< `Yolo::x` needs it.
  int keypoints = 0;  ///< Each has x, y and a score.
};
/// Each candidate gets its best class.
Detections decode_yolo(const Tensor& output, const YoloOptions& options = {});

/// The peak of each heat map of [N, K, H, W], as [N, K, 3]: x and y in an input of `size`, and its height. A parabola
/// through its neighbours places it between pixels.
Tensor decode_heat_maps(const Tensor& maps, Size size);

struct SuppressOptions {
  int count = 10;  ///< The length of the result, up to 256. Each place takes two or three small passes.
  float min_score = 0.5F;
  float max_overlap = 0.5F;    ///< As intersection over union.
  bool across_labels = false;  ///< A box also gives way to a better one of another label.
};
/// Greedy non-maximum suppression: the candidates that no better one overlaps, best first, and then empty places.
Detections suppress(const Detections& candidates, const SuppressOptions& options = {});

/// Maps positions by a [3, 3] matrix, such as a letterbox's. A box becomes the one around its four corners.
Detections transform_detections(const Detections& found, const Tensor& matrix);

struct Keypoint {
  float x = 0;
  float y = 0;
  float score = 1;
};
struct DetectedObject : Detection {
  std::vector<Keypoint> keypoints{};
};
/// All of a list as one float32 tensor [N, 6 + 3 K], so that a single readback fetches it.
Tensor to_table(const Detections& found);
/// On the host: the objects in the values of such a table, without its empty places.
[[nodiscard]] std::vector<DetectedObject> objects_in(std::span<const float> table, const Shape& shape);

}  // namespace gltensor
