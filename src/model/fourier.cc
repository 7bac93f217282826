#include "model/fourier.h"

#include <cmath>
#include <numbers>

#include "core/format.h"

namespace gltensor::model {
namespace {

constexpr std::int64_t kLongestDirect = 512;

/// The matrix of exp(2 pi i row column / period), which turns the other way if `period` is negative.
Complex turns(std::int64_t rows, std::int64_t columns, std::int64_t period, Allowance& folding) {
  const Shape shape{rows, columns};
  folding.spend(2 * shape.elements());
  const std::int64_t steps = std::abs(period);
  std::vector<std::pair<float, float>> circle;
  // Exact zeros at the quarters, so that what should vanish does.
  const auto tidy = [](double value) { return std::abs(value) < 1e-15 ? 0.0F : static_cast<float>(value); };
  for (std::int64_t step = 0; step < steps; ++step) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(period);
    circle.emplace_back(tidy(std::cos(angle)), tidy(std::sin(angle)));
  }
  std::vector<float> real(shape.elements());
  std::vector<float> imaginary(real.size());
  for (std::int64_t i = 0; i < shape.elements(); ++i)
    std::tie(real[i], imaginary[i]) = circle[i / columns * (i % columns) % steps];
  return Complex{Tensor::constant(shape, real), Tensor::constant(shape, imaginary)}.with(keep_fp32);
}

Complex transform(const Complex& x, std::int64_t length, std::int64_t bins, int sign, Allowance& folding) {
  std::int64_t factor = length > kLongestDirect ? static_cast<std::int64_t>(std::sqrt(length)) : 1;
  while (length % factor != 0) --factor;
  if (factor == 1) {
    const Complex matrix = turns(length, bins, sign * length, folding);
    // One product for both parts. A quiet bin would drown in the rounding of a loud one, so none of it is in halves.
    const Tensor weights = concat({matrix.real, matrix.imaginary}, 1);
    const Tensor both = x.imaginary ? matmul(keep_fp32(concat({x.real, x.imaginary}, -1)),
                                             keep_fp32(concat({weights, concat({-matrix.imaginary, matrix.real}, 1)})))
                                    : matmul(keep_fp32(x.real), keep_fp32(weights));
    const std::vector<Tensor> parts = split(keep_fp32(both), {bins, bins}, -1);
    return {parts[0], parts[1]};
  }
  // Cooley and Tukey's: down the columns of a matrix of the samples, a turn for each result, and along its rows.
  const std::int64_t other = length / factor;
  const auto swapped = [](const Tensor& part) { return transpose(part, {0, 2, 1}); };
  const Complex columns = transform(x.with([&](const Tensor& part) {
    return swapped(reshape(part, {-1, factor, other}));
  }),
                                    factor, factor, sign, folding);
  const Complex by = turns(other, factor, sign * length, folding);
  const Complex turned{columns.real * by.real - columns.imaginary * by.imaginary,
                       columns.real * by.imaginary + columns.imaginary * by.real};
  return transform(turned.with(swapped), other, other, sign, folding).with([&](const Tensor& part) {
    return slice(reshape(swapped(part), x.real.shape()), {.axis = -1, .stop = bins});
  });
}

}  // namespace

Complex fourier(const Complex& x, std::int64_t length, std::int64_t bins, bool inverse, Allowance& folding) {
  if (length < 1 || length > Shape::kMaxElements)
    fail(ErrorCode::invalid_argument, "a transform cannot be {} long", length);
  const Complex fitted = x.with([&](const Tensor& part) {
    Sizes after(part.shape().rank());
    after.back() = length - part.shape()[-1];
    return after.back() == 0 ? part : pad(part, Sizes(after.size()), after);
  });
  return transform(fitted, length, bins, inverse ? 1 : -1, folding);
}

}  // namespace gltensor::model
