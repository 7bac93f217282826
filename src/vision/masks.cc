#include "gltensor/vision/masks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "gltensor/runtime/convolution.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/image.h"
#include "gltensor/runtime/reductions.h"
#include "ops/pyramid.h"
#include "vision/checks.h"

namespace gltensor {
namespace {

using ops::Call;

Tensor whole_image(const Call& op, const Tensor& image) {
  Tensor x = vision::real(op, image, 4, 4);
  if (x.shape().elements() == 0) op.fail(ErrorCode::shape_mismatch, "{} is empty", x.shape());
  return x;
}

Tensor mask_for(const Call& op, const Tensor& mask, const Tensor& image) {
  Tensor x = whole_image(op, mask);
  if (x.shape()[1] != 1 || x.shape()[0] != image.shape()[0])
    op.fail(ErrorCode::shape_mismatch, "the mask is {}, but must be [{}, 1, H, W]", x.shape(), image.shape()[0]);
  return x;
}

/// An image that has been shrunk by a power of two, and so may reach a little past the edges of the whole one.
class Reduced {
 public:
  Reduced(const Call& op, const Tensor& image, std::int64_t factor)
      : op_(op), whole_(image.shape()), factor_(factor), image_(ops::tensor(shrunk(op, op.node(image), factor))) {}

  [[nodiscard]] const Tensor& image() const { return image_; }

  /// Puts something of any size that covers the whole image on this one's pixels.
  [[nodiscard]] Tensor fitted(const Tensor& other) const {
    const auto scale = [&](int axis) {
      return static_cast<double>(whole_[axis]) / static_cast<double>(other.shape()[axis] * factor_);
    };
    return resize(other, {image_.shape()[2], image_.shape()[3]}, {.antialias = true, .scales = {scale(2), scale(3)}});
  }

  /// How much of each of its rows or columns lies in the whole image, or no tensor if all of them do.
  [[nodiscard]] Tensor coverage(int axis) const {
    if (whole_[axis] % factor_ == 0) return {};
    const double length = static_cast<double>(whole_[axis]) / static_cast<double>(factor_);
    return minimum(length - arange(0, length), 1);
  }

  [[nodiscard]] Tensor enlarged(const Tensor& small) const {
    return ops::tensor(ops::enlarged(op_, op_.node(small), factor_, whole_));
  }

 private:
  Call op_;
  Shape whole_;
  std::int64_t factor_;
  Tensor image_;
};

/// Down and then across. What lies outside has no weight.
Tensor gaussian(const Reduced& grid, Tensor image, double sigma) {
  const std::int64_t channels = image.shape()[1];
  for (const int axis : {2, 3}) {
    const std::int64_t length = image.shape()[axis];
    const auto reach = static_cast<std::int64_t>(std::min(std::ceil(3 * sigma), static_cast<double>(length - 1)));
    if (reach == 0) continue;
    const Tensor distance = arange(static_cast<double>(-reach), static_cast<double>(reach + 1)) / sigma;
    const Tensor bell = exp(distance * distance / -2);
    const auto along = [&](std::int64_t count, std::int64_t size) {
      return axis == 2 ? Shape{count, 1, size, 1} : Shape{count, 1, 1, size};
    };
    const Tensor taps = reshape(bell / sum(bell), along(1, 2 * reach + 1));
    const Ints padding = axis == 2 ? Ints{reach, 0} : Ints{0, reach};
    const Tensor shares = grid.coverage(axis);
    const Tensor weights = shares ? reshape(shares, along(1, length)) : full(along(1, length), 1);
    image = conv2d(shares ? image * weights : image, broadcast_to(taps, along(channels, 2 * reach + 1)),
                   {.padding = padding, .groups = channels}) /
            conv2d(weights, taps, {.padding = padding});
  }
  return image;
}

Tensor box_mean(const Tensor& x, int radius) {
  const Tensor down = average_pool(x, {2 * radius + 1, 1}, {.stride = 1, .padding = {radius, 0}});
  return average_pool(down, {1, 2 * radius + 1}, {.stride = 1, .padding = {0, radius}});
}

// The channels of a window's statistics: red, green, blue and the mask, and then products of those.
constexpr int kMaskChannel = 3;
constexpr std::array<std::array<int, 2>, 9> kProducts{
    {{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}, {0, 3}, {1, 3}, {2, 3}}};

Tensor with_products(const Call& op, const Tensor& samples) {
  const ops::NodePtr x = op.node(samples);
  const auto value = [&](ops::Recorder& recorder, const ops::Exprs& at) {
    ops::Exprs all;
    for (int i = 0; i <= kMaskChannel; ++i) all.push_back(recorder.load(x, {at[0], recorder.integer(i), at[2], at[3]}));
    for (const auto& [a, b] : kProducts) all.push_back(all[a] * all[b]);
    return graph::pick(at[1], all);
  };
  return ops::tensor(op.map({x->shape[0], 4 + count_of(kProducts), x->shape[2], x->shape[3]}, x->type, value));
}

/// For each window, the factors of red, green and blue and the offset that come nearest to its mask.
Tensor best_fit(const Call& op, const Tensor& means, float epsilon) {
  using ops::Expr;
  const ops::NodePtr x = op.node(means);
  const auto value = [&](ops::Recorder& recorder, const ops::Exprs& at) {
    const auto mean = [&](int i) { return recorder.load(x, {at[0], recorder.integer(i), at[2], at[3]}); };
    std::array<std::array<Expr, 4>, 3> rows;  // of the normal equations
    for (int i = 0; i < count_of(kProducts); ++i) {
      const auto [a, b] = kProducts[i];
      const Expr covariance = mean(4 + i) - mean(a) * mean(b);
      rows[a][b] = a == b ? max(covariance, 0) + epsilon : covariance;
    }
    // They are symmetric and positive definite, so elimination needs only the upper half, and no pivoting.
    for (int pivot = 0; pivot < 2; ++pivot) {
      for (int row = pivot + 1; row < 3; ++row) {
        const Expr share = rows[pivot][row] / rows[pivot][pivot];
        for (int column = row; column < 4; ++column)
          rows[row][column] = rows[row][column] - share * rows[pivot][column];
      }
    }
    ops::Exprs fit(4, mean(kMaskChannel));
    for (int row = 2; row >= 0; --row) {
      Expr rest = rows[row][3];
      for (int column = row + 1; column < 3; ++column) rest = rest - rows[row][column] * fit[column];
      fit[row] = rest / rows[row][row];
      fit[3] = fit[3] - fit[row] * mean(row);
    }
    return graph::pick(at[1], fit);
  };
  return ops::tensor(op.map({x->shape[0], 4, x->shape[2], x->shape[3]}, x->type, value));
}

}  // namespace

Tensor blur(const Tensor& image, float sigma, const Tensor& weights) {
  // With less than this left for the small copy, enlarging it would show.
  constexpr double kLeastSigma = 1.75;
  const Call op("blur");
  const Tensor x = whole_image(op, image);
  if (!(sigma >= 0) || std::isinf(sigma))
    op.fail(ErrorCode::invalid_argument, "sigma is {}, but must be finite, and 0 or more", sigma);
  const Tensor mask = weights ? mask_for(op, weights, x) : Tensor();
  if (sigma < 0.1F) return image;
  std::int64_t factor = 1;
  const std::int64_t longer_side = std::max(x.shape()[2], x.shape()[3]);
  while (sigma >= 2 * kLeastSigma * static_cast<double>(factor) && factor * 16 < longer_side) factor *= 2;
  const Reduced small(op, x, factor);
  // Shrinking and enlarging blur too, with variances of a twelfth and a sixth of a small pixel's square.
  const double spread = sigma / static_cast<double>(factor);
  const double rest = factor == 1 ? spread : std::sqrt(spread * spread - 0.25);
  if (!mask) return cast(small.enlarged(gaussian(small, small.image(), rest)), image.type());
  // Far from any weight, all pixels count alike.
  const Tensor weight = maximum(small.fitted(mask), 1e-3);
  const std::vector<Tensor> sums =
      split(gaussian(small, concat({small.image() * weight, weight}, 1), rest), {x.shape()[1], 1}, 1);
  return cast(small.enlarged(sums[0] / sums[1]), image.type());
}

Tensor refine_mask(const Tensor& mask, const Tensor& frame, const RefineOptions& options) {
  constexpr int kLargestRadius = 64;
  const Call op("refine_mask");
  const Tensor whole = whole_image(op, frame);
  const Tensor coarse = mask_for(op, mask, whole);
  const Shape& shape = whole.shape();
  if (shape[1] == 2 || shape[1] > 4)
    op.fail(ErrorCode::shape_mismatch, "the frame {} must have 1, 3 or 4 channels", shape);
  if (options.radius < 1 || options.radius > kLargestRadius || !(options.epsilon >= 1e-6F)) {
    op.fail(ErrorCode::invalid_argument,
            "the radius is {} and epsilon is {}; they must be from 1 to {}, and 1e-6 or more", options.radius,
            options.epsilon, kLargestRadius);
  }
  const Tensor colours = shape[1] == 3 ? whole : reorder_channels(whole, shape[1] == 1 ? Ints{0, 0, 0} : Ints{0, 1, 2});
  // The fit varies slowly, so it is worked out on a copy where a window reaches about two pixels.
  const double reach = options.radius * std::sqrt(static_cast<double>(shape[2] * shape[3]) /
                                                  static_cast<double>(coarse.shape()[2] * coarse.shape()[3]));
  const double factor = std::exp2(std::max(std::round(std::log2(reach / 2)), 0.0));
  const auto radius = static_cast<int>(std::max(std::round(reach / factor), 1.0));
  const Reduced small(op, colours, static_cast<std::int64_t>(factor));

  // A covariance is a small difference of these means, which halves would lose.
  const Tensor means = keep_fp32(box_mean(with_products(op, concat({small.image(), small.fitted(coarse)}, 1)), radius));
  const std::vector<Tensor> fit =
      split(small.enlarged(box_mean(best_fit(op, means, options.epsilon), radius)), {1, 1, 1, 1}, 1);
  const std::vector<Tensor> rgb = split(colours, {1, 1, 1}, 1);
  return cast(clip(fit[0] * rgb[0] + fit[1] * rgb[1] + fit[2] * rgb[2] + fit[3], 0, 1), mask.type());
}

Tensor smooth_mask(const Tensor& mask, const Tensor& previous, float strength) {
  const Call op("smooth_mask");
  const Tensor now = clip(vision::real(op, mask), 0, 1);
  const Tensor before = vision::real(op, previous);
  if (now.shape() != before.shape())
    op.fail(ErrorCode::shape_mismatch, "the mask is {}, but the previous one is {}", now.shape(), before.shape());
  if (!(strength >= 0 && strength < 1))
    op.fail(ErrorCode::invalid_argument, "the strength is {}, but must be from 0 to below 1", strength);
  const Tensor doubt = 4 * now * (1 - now);
  return keep_fp32(now + (before - now) * doubt * strength);
}

}  // namespace gltensor
