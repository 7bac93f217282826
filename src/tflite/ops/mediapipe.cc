// MediaPipe's custom operators.
#include <algorithm>

#include "model/sampling.h"
#include "tflite/arguments.h"

#define GLTENSOR_PACKED_WINDOW "padding=UNKNOWN|SAME|VALID stride_w stride_h"

namespace gltensor::tflite {
namespace {

/// The height's and the width's.
Shape sides_of(const Arguments& node, const std::string& name) {
  const Shape sides{node.integer(name + "_h"), node.integer(name + "_w")};
  if (sides.elements() == 0) fail(ErrorCode::invalid_argument, "its {} is {}", name, sides);
  return sides;
}

Tensor import_transpose_conv_bias(Arguments& node) {
  const Tensor x = node.image();
  const Tensor weights = transpose(node.tensor("weights"), {3, 0, 1, 2});
  const Shape stride = sides_of(node, "stride");
  Sizes padding(4);
  for (int axis = 0; axis < 2 && node.mode("padding") == "SAME"; ++axis) {
    const std::int64_t total =
        std::max<std::int64_t>(weights.shape()[2 + axis] - 1 - (x.shape()[2 + axis] - 1) % stride[axis], 0);
    padding[axis] = total / 2;
    padding[2 + axis] = total - total / 2;
  }
  return conv_transpose(x, weights, node.tensor("bias"), {.stride = stride, .padding = padding});
}

/// The second result is each maximum's place in its window, as a float a tenth past it.
Results import_pool_with_argmax(Arguments& node) {
  const Tensor x = node.image();
  const Shape window = sides_of(node, "filter");
  const Shape stride = sides_of(node, "stride");
  const PoolOptions options{.stride = stride,
                            .auto_pad = node.mode("padding") == "SAME" ? AutoPad::same_upper : AutoPad::none};
  const Tensor found = as_int(max_pool_indices(x, window, options));
  const auto within = [&](int axis, const Tensor& place) {
    const std::int64_t steps = found.shape()[2 + axis];
    const std::int64_t before =
        std::max<std::int64_t>((steps - 1) * stride[axis] + window[axis] - x.shape()[2 + axis], 0) / 2;
    return mod(place, x.shape()[2 + axis]) - positions(steps, 2 + axis, 4) * stride[axis] + before;
  };
  return std::vector{activated(max_pool(x, window, options), node.mode("inner_activation")),
                     as_real(within(0, found / x.shape()[3]) * window[1] + within(1, found)) + 0.1};
}

Tensor import_unpooling(Arguments& node) {
  const Shape window = sides_of(node, "filter");
  if (window != sides_of(node, "stride")) fail(ErrorCode::unsupported, "its stride is not its window");
  const Tensor x = node.image();
  const Tensor places = positions(window[0], 3, 6) * window[1] + positions(window[1], 5, 6);
  const Tensor spread = where(as_int(unsqueeze(node.image("indices"), {3, 5})) == places, unsqueeze(x, {3, 5}), 0);
  return reshape(spread, {x.shape()[0], x.shape()[1], x.shape()[2] * window[0], x.shape()[3] * window[1]});
}

/// One of a 4x4 matrix's columns, as far as it acts on x and y.
Tensor column_of(const Arguments& node, int which) {
  return slice(element(reshape(keep_fp32(node.tensor("matrix")), {4, 4}), 1, which), {0, 0, 2});
}

Tensor import_transform_image(Arguments& node) {
  const Tensor x = node.image();
  const auto centres = [&](const char* side, int axis) {
    return unsqueeze(as_real(positions(node.integer(side), axis, 4)) + 0.5, axis_range(0, axis));
  };
  const Tensor places = centres("output_width", 2) * column_of(node, 0) +
                        centres("output_height", 1) * column_of(node, 1) + column_of(node, 3) - 0.5;
  const Tensor is_inside = min((places >= 0) & (places <= as_real(list_of({x.shape()[3] - 1, x.shape()[2] - 1}))), 3);
  return where(is_inside, model::sampled_at(x, places), 0);
}

Tensor import_transform_landmarks(Arguments& node) {
  const Tensor points = node.tensor("x");
  const Tensor moved = slice(points, {-1, 0, 1}) * column_of(node, 0) + slice(points, {-1, 1, 2}) * column_of(node, 1) +
                       column_of(node, 3);
  return concat({moved, slice(points, {-1, 2})}, -1);
}

/// The matrix from the pixels of a crop to the box around some landmarks, turned so that two of them lie at an angle.
Tensor import_crop_matrix(Arguments& node) {
  const Tensor all = reshape(keep_fp32(node.tensor("x")), {-1, 3});
  const auto coordinate = [&](int which, const char* name) {
    return gather(element(all, 1, which), list_of(node.integers(name)));
  };
  const auto apart = [&](int which) {
    return reshape(coordinate(which, "right_rotation_idx") - coordinate(which, "left_rotation_idx"), {});
  };
  const Tensor angle = node.number("target_rotation_radians") - model::angle_of(apart(0), apart(1));
  const Tensor cosine = cos(angle);
  const Tensor sine = sin(angle);
  // The box's own axes, as the rows of a rotation.
  const Tensor axes = reshape(stacked({cosine, -sine, sine, cosine}, 0), {2, 2});
  const Tensor turned =
      slice(axes, {1, 0, 1}) * coordinate(0, "subset_idxs") + slice(axes, {1, 1, 2}) * coordinate(1, "subset_idxs");
  const Tensor low = min(turned, 1, {.keep_dims = true});
  const Tensor high = max(turned, 1, {.keep_dims = true});
  const auto pair = [&](const char* across, const char* down) {
    return Tensor::constant({2, 1}, {node.number(across), node.number(down)});
  };
  const Tensor size = (high - low) * pair("scale_x", "scale_y");
  const Tensor steps = transpose(axes * size / pair("output_width", "output_height"));
  const Tensor corner = sum(axes * (low + high - size) / 2, 0);
  const Tensor lower_rows = Tensor::constant({2, 4}, {0.0F, 0.0F, 1.0F, 0.0F, 0.0F, 0.0F, 0.0F, 1.0F});
  return unsqueeze(concat({concat({steps, full({2, 1}, 0), unsqueeze(corner, 1)}, 1), lower_rows}), 0);
}

}  // namespace

Operators mediapipe_operators() {
  return {
      {"Convolution2DTransposeBias", "x weights bias", GLTENSOR_PACKED_WINDOW, import_transpose_conv_bias,
       Encoding::packed_ints},
      {"Landmarks2TransformMatrix", "x",
       "left_rotation_idx right_rotation_idx subset_idxs:v target_rotation_radians output_height output_width scale_x "
       "scale_y",
       import_crop_matrix, Encoding::flex_map},
      {"MaxPoolingWithArgmax2D", "x", GLTENSOR_PACKED_WINDOW " filter_w filter_h inner_" GLTENSOR_FUSED_ACTIVATION,
       import_pool_with_argmax, Encoding::packed_ints},
      {"MaxUnpooling2D", "x indices", GLTENSOR_PACKED_WINDOW " filter_w filter_h", import_unpooling,
       Encoding::packed_ints},
      {"Resampler", "x places", "",
       [](Arguments& node) { return model::sampled_at(node.image(), node.tensor("places")); }, Encoding::flex_map},
      {"TransformLandmarks", "x matrix", "", import_transform_landmarks, Encoding::flex_map},
      {"TransformTensorBilinear", "x matrix", "output_height output_width", import_transform_image, Encoding::flex_map},
  };
}

}  // namespace gltensor::tflite
