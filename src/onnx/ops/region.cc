// Operators that read a picture at positions which data gives, and those that make such positions.
#include <algorithm>
#include <bit>
#include <cmath>

#include "model/sampling.h"
#include "onnx/arguments.h"
#include "runtime/access.h"

namespace gltensor::onnx {
namespace {

using graph::Expr;
using graph::Exprs;

enum RoiSetting { kHeight, kWidth, kRatio, kIsMax, kIsHalfPixel, kSamplesDown, kSamplesAcross };

/// Each region's corner and size in the picture's pixels, as [regions, 4], with x first.
Tensor regions_of(const Tensor& rois, const Tensor& scale, bool is_half_pixel) {
  const std::vector<Tensor> corners = split(keep_fp32(as_real(rois)) * scale - (is_half_pixel ? 0.5 : 0), {2, 2}, 1);
  const Tensor size = corners[1] - corners[0];
  return keep_fp32(concat({corners[0], is_half_pixel ? size : maximum(size, 1)}, 1));
}

/// One sample of a bin, along one axis.
struct Tap {
  Expr low;
  Expr fraction;
  Expr is_taken;
  Expr is_inside;
  Expr count;
};

Tensor align_regions(const Tensor& x, const Tensor& regions, const Tensor& items, const Sizes& setting) {
  const graph::NodePtr& picture = runtime::Access::node(x);
  const Shape shape{regions.shape()[0], x.shape()[1], setting[kHeight], setting[kWidth]};
  const bool is_max = setting[kIsMax] != 0;
  const auto body = [&](graph::Recorder& recorder, const Exprs& at, const Exprs& sample) {
    const auto tap = [&](int axis) {
      const auto part = [&](int column) {
        return recorder.load(runtime::Access::node(regions), {at[0], recorder.integer(column)});
      };
      const Expr bin = part(5 - axis) / shape[axis];
      const Expr count = setting[kRatio] > 0 ? like(bin, setting[kRatio]) : max(call(graph::Op::ceil, bin), 1);
      const Expr step = to_float(sample[axis - 2]);
      const Expr place = part(3 - axis) + to_float(at[axis]) * bin + (step + 0.5) * bin / count;
      const Expr inside = clamp(place, 0, x.shape()[axis] - 1);
      const Expr is_taken = setting[kRatio] > 0 ? step < count : step < count && bin > 0;
      return Tap{to_int(inside), inside - call(graph::Op::floor, inside), is_taken,
                 place >= -1 && place <= x.shape()[axis], count};
    };
    const Tap row = tap(2);
    const Tap column = tap(3);
    const Expr item = recorder.load(runtime::Access::node(items), {at[0]});
    std::optional<Expr> value;
    for (const int corner : {0, 1, 2, 3}) {
      const Expr y = min(row.low + corner / 2, x.shape()[2] - 1);
      const Expr term = recorder.load(picture, {item, at[1], y, min(column.low + corner % 2, x.shape()[3] - 1)}) *
                        (corner / 2 == 1 ? row.fraction : 1 - row.fraction) *
                        (corner % 2 == 1 ? column.fraction : 1 - column.fraction);
      value = !value ? term : is_max ? max(*value, term) : *value + term;
    }
    const Expr found =
        select(row.is_inside && column.is_inside, is_max ? *value : *value / (row.count * column.count), 0);
    // A bin with no samples is 0.
    const Expr is_first = equals(sample[0] + sample[1], 0);
    return select(row.is_taken && column.is_taken, found,
                  is_max ? select(is_first, like(found, 0), -HUGE_VAL) : like(found, 0));
  };
  return runtime::Access::tensor(graph::reduce({"roi_align", shape, DataType::float32},
                                               is_max ? graph::Op::maximum : graph::Op::add,
                                               {setting[kSamplesDown], setting[kSamplesAcross]}, body));
}

Sizes setting_in(const Item& item) { return item.tensor.read<std::int64_t>(); }

/// Both take the picture, the regions, their items, the scale and the settings.
const model::Network& most_samples() {
  static const model::Network network =
      model::network_of("RoiAlign", 5, 1, [](Items& in, model::Scope& /*scope*/) -> Items {
        const Sizes setting = setting_in(in[4]);
        const std::optional<model::Rows> rows = std::exchange(in[1].rows, std::nullopt);
        in[2].rows.reset();
        Tensor bins = slice(regions_of(in[1].tensor, in[3].tensor, setting[kIsHalfPixel] != 0), {1, 2}) /
                      as_real(list_of({setting[kWidth], setting[kHeight]}));
        if (rows) bins = where(positions(bins.shape()[0], 0, 2) < rows->count, bins, 0);
        return {as_int(ceil(max(bins, 0)))};
      });
  return network;
}

const model::Network& aligned_regions() {
  static const model::Network network =
      model::network_of("RoiAlign", 5, 1, [](Items& in, model::Scope& /*scope*/) -> Items {
        const Sizes setting = setting_in(in[4]);
        const Tensor regions = regions_of(in[1].tensor, in[3].tensor, setting[kIsHalfPixel] != 0);
        return {
            cast(align_regions(as_real(in[0].tensor), regions, as_int(in[2].tensor), setting), in[0].tensor.type())};
      });
  return network;
}

Results import_roi_align(const Arguments& node) {
  constexpr std::int64_t kMostSamples = 1024;
  const Tensor rois = node.tensor("rois");
  if (node.rank() != 4 || rois.shape().rank() != 2 || rois.shape()[1] != 4 ||
      node.tensor("batch_indices").shape().rank() != 1 || node.shape().elements() == 0)
    fail(ErrorCode::shape_mismatch, "regions {} do not suit {}", rois.shape(), node.shape());
  const bool is_half_pixel = node.has("coordinate_transformation_mode")
                                 ? node.mode("coordinate_transformation_mode") == "half_pixel"
                                 : node.opset() >= 16;
  const std::int64_t ratio = node.small("sampling_ratio", 0);
  Sizes setting{node.small("output_height", 1),
                node.small("output_width", 1),
                ratio,
                node.mode("mode") == "max" ? 1 : 0,
                is_half_pixel ? 1 : 0,
                ratio,
                ratio};
  Items inputs(node.items().begin(), node.items().end());
  inputs.emplace_back(full({}, node.number("spatial_scale", 1)));
  inputs.emplace_back(list_of(setting));
  if (ratio <= 0) {
    // The largest region decides how long the loop is. Powers of two keep the plans few.
    const graph::ValuesPtr most = model::known(node.scope().call(most_samples(), inputs)[0].tensor);
    for (const int axis : {0, 1})
      setting[kSamplesAcross - axis] =
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(most->get(axis), 1)));
    inputs.back() = list_of(setting);
  }
  if (std::max(setting[kSamplesDown], setting[kSamplesAcross]) > kMostSamples)
    fail(ErrorCode::limit_exceeded, "a bin has over {} samples along a side", kMostSamples);
  return node.scope().call(aligned_regions(), inputs);
}

Tensor import_affine_grid(const Arguments& node) {
  const Shape size(node.integers("size"));
  const int axes = size.rank() - 2;
  if (node.shape() != Shape{size[0], axes, axes + 1})
    fail(ErrorCode::shape_mismatch, "its theta is {}, for a size of {}", node.shape(), size);
  const auto column = [&](int which) {
    Sizes sizes(axes + 2, 1);
    sizes.front() = size[0];
    sizes.back() = axes;
    return reshape(element(as_real(node.x()), 2, which), sizes);
  };
  Tensor grid = column(axes);
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t length = size[2 + axis];
    const Tensor steps = as_real(positions(length, 1 + axis, axes + 2)) * 2;
    grid =
        grid +
        column(axes - 1 - axis) *
            ((node.flag("align_corners") ? steps / std::max<std::int64_t>(length - 1, 1) : (steps + 1) / length) - 1);
  }
  return cast(grid, node.x().type());
}

/// The taps of all windows are sampled into channels, and a 1x1 convolution does the rest.
Tensor import_deform_conv(const Arguments& node) {
  const Tensor weights = node.tensor("w");
  const Tensor offsets = keep_fp32(as_real(node.tensor("offset")));
  if (node.rank() != 4 || weights.shape().rank() != 4 || offsets.shape().rank() != 4)
    fail(ErrorCode::unsupported, "it is for pictures alone, and was given {}", node.shape());
  const std::int64_t sets = node.small("offset_group", 1);
  const std::int64_t taps = weights.shape()[2] * weights.shape()[3];
  const Shape& out = offsets.shape();
  if (sets < 1) fail(ErrorCode::bad_file, "its offset_group is {}", sets);
  const Tensor shifts = reshape(offsets, {out[0] * sets, taps, 2, out[2], out[3]});
  const Tensor tap = positions(taps, 1, 4);
  const auto place = [&](int axis) {
    const Tensor within = axis == 0 ? tap / weights.shape()[3] : mod(tap, weights.shape()[3]);
    const Tensor whole = positions(out[2 + axis], 2 + axis, 4) * node.integers("strides", 2, 1)[axis] +
                         within * node.integers("dilations", 2, 1)[axis] - node.integers("pads", 4, 0)[axis];
    return reshape(as_real(whole) + element(shifts, 2, axis), {out[0] * sets, taps * out[2], out[3]});
  };
  Tensor sampled =
      reshape(model::sampled_at(reshape(as_real(node.x()), {out[0] * sets, -1, node.shape()[2], node.shape()[3]}),
                                stacked({place(1), place(0)}, -1)),
              {out[0], sets, -1, taps, out[2], out[3]});
  if (node.has("mask"))
    sampled = sampled * reshape(as_real(node.tensor("mask")), {out[0], sets, 1, taps, out[2], out[3]});
  return conv(cast(reshape(sampled, {out[0], -1, out[2], out[3]}), weights.type()),
              reshape(weights, {weights.shape()[0], -1, 1, 1}), node.tensor("b"), {.groups = node.integer("group", 1)});
}

/// A transposed convolution whose weights send each channel to its own place in the block.
Tensor import_col2im(const Arguments& node) {
  const Shape image(node.integers("image_shape"));
  const Shape block(node.integers("block_shape", image.rank()));
  const std::size_t axes = image.rank();
  const Sizes strides = node.integers("strides", axes, 1);
  const Sizes dilations = node.integers("dilations", axes, 1);
  const Sizes pads = node.integers("pads", 2 * axes, 0);
  const std::int64_t taps = std::max<std::int64_t>(block.elements(), 1);
  const std::int64_t channels = node.shape()[1] / taps;
  Sizes blocks{node.shape()[0] * channels, taps};
  Sizes kernel{taps, 1};
  Sizes result{node.shape()[0], channels};
  Sizes extra;
  for (int i = 0; i < image.rank(); ++i) {
    for (const std::int64_t value : {strides[i] - 1, dilations[i] - 1, pads[i], pads[axes + i]}) {
      if (value < 0 || value > Shape::kMaxElements)
        fail(ErrorCode::invalid_argument, "a stride, a dilation or a padding is out of range");
    }
    const std::int64_t room = image[i] + pads[i] + pads[axes + i] - dilations[i] * (block[i] - 1) - 1;
    blocks.push_back(room / strides[i] + 1);
    extra.push_back(room % strides[i]);
    kernel.push_back(block[i]);
    result.push_back(image[i]);
  }
  return in_float32(node.x(), [&](const Tensor& x) {
    const Tensor weights = reshape(as_real(positions(taps, 0, 2) == positions(taps)), kernel);
    return reshape(conv_transpose(reshape(x, blocks), weights, {}, {strides, pads, extra, dilations}), result);
  });
}

}  // namespace

Operators region_operators() {
  return {
      {"AffineGrid", 20, "theta #size", "align_corners", import_affine_grid},
      {"Col2Im", 18, "x #image_shape #block_shape", "dilations pads strides", import_col2im},
      {"DeformConv", 19, "x w offset b? mask?", "dilations group kernel_shape offset_group pads strides",
       import_deform_conv},
      Operator("RoiAlign", 10, "x rois batch_indices",
               "coordinate_transformation_mode=half_pixel|output_half_pixel mode=avg|max output_height output_width "
               "sampling_ratio spatial_scale",
               import_roi_align)
          .controlling(),
  };
}

}  // namespace gltensor::onnx
