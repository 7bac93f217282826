// The plainest statement of each operator. None of it shares code with the library.
#pragma once

#include "support/array.h"

namespace gltensor::test::reference {

using Unary = std::function<double(double)>;
using Binary = std::function<double(double, double)>;
using Line = std::vector<double>;

Index broadcast(const Index& a, const Index& b);
Array apply(const Array& x, const Unary& function);
Array apply(const Array& a, const Array& b, const Binary& function);
/// `source_of` changes the result's index into that of `x`.
Array remap(const Array& x, const Index& sizes, const std::function<void(Index&)>& source_of);
Array reshape(Array x, const Index& sizes);
Array transpose(const Array& x, const Index& order);
Array concat(const Array& a, const Array& b, int axis);
/// The position that `index` shows of an axis, or -1 for a constant border.
std::int64_t bordered(std::int64_t index, std::int64_t size, Border border);
Array pad(const Array& x, const Index& before, const Index& after, Border border, double value);

/// `function` is given all the values that make one result. The reduced axes stay, with size 1.
Array reduce(const Array& x, const Index& axes, const std::function<double(const Line&)>& function);
/// Replaces each line along an axis with one of `length`.
Array map_lines(const Array& x, int axis, std::int64_t length, const std::function<Line(const Line&)>& function);
double sum(const Line& line);
double max(const Line& line);
Line softmax(const Line& line);

struct Geometry {
  Index stride;
  Index dilation;
  Index before;
  Index after;

  [[nodiscard]] Index padding() const;
};
Array conv(const Array& x, const Array& weights, const Geometry& geometry, std::int64_t groups);
Array conv_transpose(const Array& x, const Array& weights, const Geometry& geometry, std::int64_t groups);
/// Adds a value to each channel.
Array add_bias(const Array& x, const Array& bias);
/// `function` is given the values of a window that lie inside `x`.
Array pool(const Array& x, const Index& window, const Geometry& geometry,
           const std::function<double(const Line&)>& function);
/// Both have at least two axes.
Array matmul(const Array& a, const Array& b);
/// A [N, C, H, W] image at a position where pixel (0, 0) lies at (0, 0).
double sample(const Array& image, const Index& at, double y, double x, Interpolation interpolation, Border border);

}  // namespace gltensor::test::reference
