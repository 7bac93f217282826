#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gltensor::test::reference {
namespace {

Index spatial(const Index& sizes) { return {sizes.begin() + 2, sizes.end()}; }

Index window_output(const Array& x, const Index& window, const Geometry& g, std::int64_t channels) {
  Index sizes = x.sizes();
  sizes[1] = channels;
  for (std::size_t i = 0; i < window.size(); ++i) {
    sizes[2 + i] = (sizes[2 + i] + g.before[i] + g.after[i] - (window[i] - 1) * g.dilation[i] - 1) / g.stride[i] + 1;
  }
  return sizes;
}

/// Moves `at` to where the window at `at` has `tap`, and says whether that is inside `shape`.
bool move_to_tap(Index& at, const Index& tap, const Geometry& g, const Shape& shape) {
  for (std::size_t i = 0; i < tap.size(); ++i) {
    at[2 + i] = at[2 + i] * g.stride[i] + tap[i] * g.dilation[i] - g.before[i];
    if (at[2 + i] < 0 || at[2 + i] >= shape.begin()[2 + i]) return false;
  }
  return true;
}

Index with_channels(std::int64_t first, std::int64_t second, Index tap) {
  tap.insert(tap.begin(), {first, second});
  return tap;
}

double tent(double distance, Interpolation interpolation) {
  constexpr double kA = -0.75;
  const double d = std::abs(distance);
  if (interpolation == Interpolation::linear) return std::max(1 - d, 0.0);
  if (d <= 1) return (kA + 2) * d * d * d - (kA + 3) * d * d + 1;
  return d < 2 ? kA * d * d * d - 5 * kA * d * d + 8 * kA * d - 4 * kA : 0;
}

}  // namespace

Index broadcast(const Index& a, const Index& b) {
  Index sizes = a.size() >= b.size() ? a : b;
  const Index& other = a.size() >= b.size() ? b : a;
  std::transform(other.rbegin(), other.rend(), sizes.rbegin(), sizes.rbegin(),
                 [](auto p, auto q) { return p == 1 ? q : p; });
  return sizes;
}

Array apply(const Array& x, const Unary& function) {
  return Array::make(x.sizes(), x.type, [&](const Index& at) { return function(x.at(at)); });
}

Array apply(const Array& a, const Array& b, const Binary& function) {
  return Array::make(broadcast(a.sizes(), b.sizes()), a.type,
                     [&](const Index& at) { return function(a.at(at), b.at(at)); });
}

Array remap(const Array& x, const Index& sizes, const std::function<void(Index&)>& source_of) {
  return Array::make(sizes, x.type, [&](Index at) {
    source_of(at);
    return x.at(at);
  });
}

Array reshape(Array x, const Index& sizes) {
  x.shape = Shape(sizes);
  return x;
}

Array transpose(const Array& x, const Index& order) {
  Index sizes;
  for (const std::int64_t axis : order) sizes.push_back(x.sizes()[axis]);
  return remap(x, sizes, [&](Index& at) {
    const Index from = at;
    for (std::size_t i = 0; i < order.size(); ++i) at[order[i]] = from[i];
  });
}

Array concat(const Array& a, const Array& b, int axis) {
  Index sizes = a.sizes();
  sizes[axis] += b.shape[axis];
  return Array::make(sizes, a.type, [&](Index at) {
    if (at[axis] < a.shape[axis]) return a.at(at);
    at[axis] -= a.shape[axis];
    return b.at(at);
  });
}

std::int64_t bordered(std::int64_t index, std::int64_t size, Border border) {
  while (index < 0 || index >= size) {
    if (border == Border::constant) return -1;
    if (border == Border::edge || size == 1) return index < 0 ? 0 : size - 1;
    if (border == Border::wrap) index += index < 0 ? size : -size;
    if (border == Border::reflect) index = index < 0 ? -index : 2 * size - 2 - index;
    if (border == Border::symmetric) index = index < 0 ? -index - 1 : 2 * size - 1 - index;
  }
  return index;
}

Array pad(const Array& x, const Index& before, const Index& after, Border border, double value) {
  Index sizes = x.sizes();
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] += before[i] + after[i];
  return Array::make(sizes, x.type, [&](Index at) {
    for (std::size_t i = 0; i < at.size(); ++i) {
      at[i] = bordered(at[i] - before[i], x.shape.begin()[i], border);
      if (at[i] < 0) return value;
    }
    return x.at(at);
  });
}

Array reduce(const Array& x, const Index& axes, const std::function<double(const Line&)>& function) {
  Index sizes = x.sizes();
  Index reduced;
  for (const std::int64_t axis : axes) reduced.push_back(std::exchange(sizes[axis], 1));
  return Array::make(sizes, x.type, [&](Index at) {
    Line line;
    for_each_index(reduced, [&](const Index& inner) {
      for (std::size_t i = 0; i < axes.size(); ++i) at[axes[i]] = inner[i];
      line.push_back(x.at(at));
    });
    return function(line);
  });
}

Array map_lines(const Array& x, int axis, std::int64_t length, const std::function<Line(const Line&)>& function) {
  std::vector<Line> lines;
  Array numbered = x;
  numbered.type = DataType::float32;
  numbered = reduce(numbered, {axis}, [&](const Line& line) {
    lines.push_back(function(line));
    return static_cast<double>(lines.size() - 1);
  });
  Index sizes = x.sizes();
  sizes[axis] = length;
  return Array::make(sizes, x.type,
                     [&](const Index& at) { return lines[static_cast<std::size_t>(numbered.at(at))][at[axis]]; });
}

double sum(const Line& line) { return std::accumulate(line.begin(), line.end(), 0.0); }

double max(const Line& line) {
  return std::accumulate(line.begin(), line.end(), -HUGE_VAL,
                         [](double a, double b) { return a > b || std::isnan(a) ? a : b; });
}

Line softmax(const Line& line) {
  const double top = max(line);
  Line shares;
  for (const double value : line) shares.push_back(std::exp(value - top));
  const double total = sum(shares);
  for (double& share : shares) share /= total;
  return shares;
}

Index Geometry::padding() const {
  Index both = before;
  both.insert(both.end(), after.begin(), after.end());
  return both;
}

Array conv(const Array& x, const Array& weights, const Geometry& geometry, std::int64_t groups) {
  const Index window = spatial(weights.sizes());
  const std::int64_t outputs = weights.shape[0];
  const std::int64_t inputs = weights.shape[1];
  return Array::make(window_output(x, window, geometry, outputs), x.type, [&](const Index& at) {
    double total = 0;
    for_each_index(window, [&](const Index& tap) {
      Index source = at;
      Index weight = with_channels(at[1], 0, tap);
      if (!move_to_tap(source, tap, geometry, x.shape)) return;
      for (; weight[1] < inputs; ++weight[1]) {
        source[1] = at[1] / (outputs / groups) * inputs + weight[1];
        total += x.at(source) * weights.at(weight);
      }
    });
    return total;
  });
}

Array conv_transpose(const Array& x, const Array& weights, const Geometry& g, std::int64_t groups) {
  const Index window = spatial(weights.sizes());
  Index sizes = x.sizes();
  sizes[1] = weights.shape[1] * groups;
  for (std::size_t i = 0; i < window.size(); ++i) {
    sizes[2 + i] = (sizes[2 + i] - 1) * g.stride[i] + (window[i] - 1) * g.dilation[i] + 1 - g.before[i] - g.after[i];
  }
  // Each input scatters its window into the output.
  Array result = Array::make(sizes, x.type, [](const Index& /*at*/) { return 0; });
  for_each_index(x.sizes(), [&](const Index& at) {
    for_each_index(window, [&](const Index& tap) {
      Index target = at;
      if (!move_to_tap(target, tap, g, result.shape)) return;
      for (std::int64_t out = 0; out < weights.shape[1]; ++out) {
        target[1] = at[1] / (x.shape[1] / groups) * weights.shape[1] + out;
        std::int64_t offset = 0;
        for (std::size_t i = 0; i < sizes.size(); ++i) offset = offset * sizes[i] + target[i];
        result.values[offset] += x.at(at) * weights.at(with_channels(at[1], out, tap));
      }
    });
  });
  return result;
}

Array add_bias(const Array& x, const Array& bias) {
  return Array::make(x.sizes(), x.type, [&](const Index& at) { return x.at(at) + bias.values[at[1]]; });
}

Array pool(const Array& x, const Index& window, const Geometry& geometry,
           const std::function<double(const Line&)>& function) {
  return Array::make(window_output(x, window, geometry, x.shape[1]), x.type, [&](const Index& at) {
    Line line;
    for_each_index(window, [&](const Index& tap) {
      if (Index source = at; move_to_tap(source, tap, geometry, x.shape)) line.push_back(x.at(source));
    });
    return function(line);
  });
}

Array matmul(const Array& a, const Array& b) {
  Index left = a.sizes();
  Index right = b.sizes();
  left.back() = right[right.size() - 2] = 1;
  return Array::make(broadcast(left, right), a.type, [&](const Index& at) {
    Index row = at;
    Index column = at;
    double total = 0;
    for (std::int64_t k = 0; k < a.shape[-1]; ++k) {
      row.back() = column[at.size() - 2] = k;
      total += a.at(row) * b.at(column);
    }
    return total;
  });
}

double sample(const Array& image, const Index& at, double y, double x, Interpolation interpolation, Border border) {
  const auto pixel = [&](double row, double column) {
    const Index source{at[0], at[1], bordered(std::lround(row), image.shape[2], border),
                       bordered(std::lround(column), image.shape[3], border)};
    return source[2] < 0 || source[3] < 0 ? 0 : image.at(source);
  };
  if (interpolation == Interpolation::nearest) return pixel(std::nearbyint(y), std::nearbyint(x));
  double total = 0;
  for_each_index({4, 4}, [&](const Index& tap) {
    const double row = std::floor(y) - 1 + static_cast<double>(tap[0]);
    const double column = std::floor(x) - 1 + static_cast<double>(tap[1]);
    total += pixel(row, column) * tent(row - y, interpolation) * tent(column - x, interpolation);
  });
  return total;
}

}  // namespace gltensor::test::reference
