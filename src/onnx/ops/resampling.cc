#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

/// The simplest ratio that rounds to a float32 scale, since 0.6 stands for 3/5, and puts positions on whole numbers.
double ratio_behind(double scale) {
  constexpr double kLargestDenominator = 4096;
  // The convergents of its continued fraction, each as a numerator and a denominator.
  std::array<double, 2> earlier{0, 1};
  std::array<double, 2> latest{1, 0};
  double rest = scale;
  while (std::isfinite(rest) && latest[1] < kLargestDenominator) {
    const double whole = std::floor(rest);
    earlier = std::exchange(latest, {whole * latest[0] + earlier[0], whole * latest[1] + earlier[1]});
    if (static_cast<float>(latest[0] / latest[1]) == static_cast<float>(scale)) return latest[0] / latest[1];
    rest = 1 / (rest - whole);
  }
  return scale;
}

/// What a resize makes of each axis of its input.
struct Target {
  explicit Target(const Shape& input) : sizes(input.begin(), input.end()), scales(sizes.size(), 1) {}

  void set(int axis, double size, double scale) {
    if (!(size >= 0 && size <= Shape::kMaxElements)) {
      fail(ErrorCode::limit_exceeded, "axis {} would have size {}; it must be from 0 to {}", axis, size,
           Shape::kMaxElements);
    }
    sizes[axis] = static_cast<std::int64_t>(size);
    scales[axis] = scale;
  }

  /// In float32, as exporters and other runtimes work it out: there 10 * 0.7 is 7.
  void scale_by(int axis, double factor) {
    if (!(factor > 0)) fail(ErrorCode::invalid_argument, "a scale is {}; it must be positive", factor);
    const auto length = static_cast<double>(sizes[axis]);
    const double size = factor == 1 ? length : std::floor(static_cast<float>(length * factor));
    set(axis, size,
        static_cast<float>(size / length) == static_cast<float>(factor) ? size / length : ratio_behind(factor));
  }

  Sizes sizes;
  std::vector<double> scales;
};

Interpolation interpolation_of(const Arguments& node) {
  const std::string_view mode = node.mode("mode");
  if (mode.ends_with("linear")) return Interpolation::linear;
  return mode.ends_with("cubic") ? Interpolation::cubic : Interpolation::nearest;
}

Tensor resize_to(const Arguments& node, const Tensor& x, const Target& target, ResizeOptions options) {
  // The taps of each axis are worked out on the host.
  constexpr std::int64_t kTaps = 4;
  for (int axis = 0; axis < node.rank(); ++axis) node.spend(kTaps * std::max(target.sizes[axis], x.shape()[axis]));
  options.scales = target.scales;
  return resize(x, target.sizes, options);
}

template <class T>
void require_count(const char* name, const std::vector<T>& values, std::size_t count) {
  if (values.size() != count)
    fail(ErrorCode::bad_file, "its {} has {} values, but must have {}", name, values.size(), count);
}

/// Upsample, and Resize at opset 10. The specification leaves their positions open, and these are ONNX Runtime's.
Tensor import_upsample(const Arguments& node) {
  const std::vector<double> scales =
      node.has("height_scale") ? std::vector<double>{1, 1, node.number("height_scale"), node.number("width_scale")}
                               : node.numbers("scales");
  require_count("scales", scales, node.rank());
  Tensor result = node.x();
  for (const bool shrinks : {true, false}) {
    Target target(result.shape());
    for (int axis = 0; axis < node.rank(); ++axis) {
      if ((scales[axis] < 1) == shrinks) target.scale_by(axis, scales[axis]);
    }
    if (std::count(target.scales.begin(), target.scales.end(), 1) == node.rank()) continue;
    result = resize_to(node, result, target,
                       {interpolation_of(node), Alignment::asymmetric, shrinks ? Rounding::up : Rounding::down});
  }
  return result;
}

Target target_of(const Arguments& node, const std::vector<int>& axes) {
  Target target(node.shape());
  const Sizes sizes = node.integers("sizes");
  const std::vector<double> scales = node.numbers("scales");
  if (sizes.empty() == scales.empty()) fail(ErrorCode::bad_file, "it needs either scales or sizes");
  if (sizes.empty()) {
    require_count("scales", scales, axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) target.scale_by(axes[i], scales[i]);
    return target;
  }
  require_count("sizes", sizes, axes.size());
  std::vector<double> ratios;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    ratios.push_back(static_cast<double>(sizes[i]) / static_cast<double>(node.shape()[axes[i]]));
    target.set(axes[i], static_cast<double>(sizes[i]), ratios.back());
  }
  const std::string_view policy = node.mode("keep_aspect_ratio_policy");
  if (policy == "stretch") return target;
  const auto extremes = std::minmax_element(ratios.begin(), ratios.end());
  const double ratio = policy == "not_larger" ? *extremes.first : *extremes.second;
  for (const int axis : axes) target.set(axis, std::round(ratio * static_cast<double>(node.shape()[axis])), ratio);
  return target;
}

Tensor import_resize(const Arguments& node) {
  const std::vector<int> axes = node.axes(node.rank());
  ResizeOptions options{.interpolation = interpolation_of(node),
                        .alignment = node.mode<Alignment>("coordinate_transformation_mode",
                                                          {{"half_pixel", Alignment::half_pixel},
                                                           {"half_pixel_symmetric", Alignment::half_pixel_symmetric},
                                                           {"pytorch_half_pixel", Alignment::pytorch_half_pixel},
                                                           {"tf_half_pixel_for_nn", Alignment::half_pixel_for_nearest},
                                                           {"align_corners", Alignment::corners},
                                                           {"asymmetric", Alignment::asymmetric},
                                                           {"tf_crop_and_resize", Alignment::region}}),
                        .rounding = node.mode<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::half_down},
                                                                         {"round_prefer_ceil", Rounding::half_up},
                                                                         {"floor", Rounding::down},
                                                                         {"ceil", Rounding::up}}),
                        .antialias = node.flag("antialias"),
                        .exclude_outside = node.flag("exclude_outside"),
                        .cubic_a = node.number("cubic_coeff_a", -0.75F),
                        .outside = node.number("extrapolation_value", 0)};
  if (options.alignment == Alignment::region) {
    const std::vector<double> bounds = node.numbers("roi");
    require_count("roi", bounds, 2 * axes.size());
    options.region.resize(node.rank(), 0);
    options.region.resize(std::size_t{2} * node.rank(), 1);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      options.region[axes[i]] = bounds[i];
      options.region[node.rank() + axes[i]] = bounds[axes.size() + i];
    }
  }
  return resize_to(node, node.x(), target_of(node, axes), options);
}

Tensor import_grid_sample(const Arguments& node) {
  const bool corners = node.flag("align_corners");
  const GridSampleOptions options{
      interpolation_of(node),
      node.mode<Border>("padding_mode", {{"zeros", Border::constant},
                                         {"border", Border::edge},
                                         {"reflection", corners ? Border::reflect : Border::symmetric}}),
      corners};
  const auto sample = [&](const Tensor& x) { return grid_sample(x, node.tensor("grid"), options); };
  return is_floating(node.x().type()) ? sample(node.x()) : in_float32(node.x(), sample);
}

}  // namespace

Operators resampling_operators() {
  return {
      {"GridSample", 16, "x grid",
       "align_corners mode=linear|nearest|cubic|bilinear|bicubic padding_mode=zeros|border|reflection",
       import_grid_sample},
      {"Resize", 10, "x #scales", "mode=nearest|linear", import_upsample},
      {"Resize", 11, "x #roi? #scales? #sizes?",
       "antialias axes coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|"
       "tf_half_pixel_for_nn|align_corners|asymmetric|tf_crop_and_resize cubic_coeff_a exclude_outside "
       "extrapolation_value keep_aspect_ratio_policy=stretch|not_larger|not_smaller mode=nearest|linear|cubic "
       "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil",
       import_resize},
      {"Upsample", 1, "x #scales?", "height_scale mode=nearest|linear|bilinear scales width_scale", import_upsample},
  };
}

}  // namespace gltensor::onnx
