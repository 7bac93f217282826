// Operators that only move elements. They fuse into whatever reads their result, and take any type.
// A negative axis or index counts from the end. Each throws `invalid_argument`, `shape_mismatch` or `type_mismatch`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gltensor/runtime/arguments.h"

namespace gltensor {

/// `value` is a number that `type` can hold, or a tensor of one element, which is cast.
Tensor full(const Shape& shape, const Operand& value, DataType type = DataType::float32);
/// `start`, `start + step` and so on, up to but not including `stop`.
Tensor arange(double start, double stop, double step = 1, DataType type = DataType::float32);

/// One size may be -1, for whatever is left.
Tensor reshape(const Tensor& x, const Ints& sizes);
/// Removes axes of size 1: those listed, or all.
Tensor squeeze(const Tensor& x, const Ints& axes = {});
/// Adds axes of size 1, at these positions in the result.
Tensor unsqueeze(const Tensor& x, const Ints& axes);
/// Axis `i` of the result is axis `order[i]` of `x`. With no order the axes are reversed.
Tensor transpose(const Tensor& x, const Ints& order = {});
Tensor broadcast_to(const Tensor& x, const Shape& shape);
Tensor tile(const Tensor& x, const Ints& repeats);
Tensor flip(const Tensor& x, const Ints& axes);

/// Python's `start:stop:step` along one axis. Bounds past either end are moved to it.
struct Slice {
  int axis = 0;
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};
Tensor slice(const Tensor& x, const Slice& range);
/// Parts of these sizes, which add up to the axis.
std::vector<Tensor> split(const Tensor& x, const Ints& sizes, int axis = 0);
/// Empty parts are left out whatever their shapes, unless all are empty.
Tensor concat(const std::vector<Tensor>& parts, int axis = 0);

/// What lies outside a tensor, shown for "abc".
enum class Border {
  constant,   ///< 00|abc|00
  edge,       ///< aa|abc|cc
  reflect,    ///< cb|abc|ba
  symmetric,  ///< ba|abc|cb
  wrap,       ///< bc|abc|ab
};
struct PadOptions {
  Border border = Border::constant;
  Operand value = 0;  ///< A number, or a tensor of one element.
};
/// A negative amount removes elements.
Tensor pad(const Tensor& x, const Ints& before, const Ints& after, const PadOptions& options = {});

// Indices are int32 or int64. One out of range throws if its value is on the host, and is clamped if it is on the GPU.
/// NumPy's `take`: the shape of `indices` replaces the axis.
Tensor gather(const Tensor& x, const Tensor& indices, int axis = 0);
/// NumPy's `take_along_axis`: the result has the shape of `indices`.
Tensor gather_elements(const Tensor& x, const Tensor& indices, int axis = 0);
/// The last axis of `indices` holds coordinates in `x`, after the `batch_axes` that both share.
Tensor gather_nd(const Tensor& x, const Tensor& indices, int batch_axes = 0);

/// Where a block's pixels lie among the channels.
enum class BlockOrder {
  blocks_first,    ///< TensorFlow's, and ONNX's DCR.
  channels_first,  ///< PyTorch's pixel shuffle, and ONNX's CRD.
};
Tensor depth_to_space(const Tensor& x, int block, BlockOrder order = BlockOrder::blocks_first);
Tensor space_to_depth(const Tensor& x, int block, BlockOrder order = BlockOrder::blocks_first);

/// The last two axes with zeros below, or above, a diagonal.
Tensor triu(const Tensor& x, std::int64_t diagonal = 0);
Tensor tril(const Tensor& x, std::int64_t diagonal = 0);

}  // namespace gltensor
