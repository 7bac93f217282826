// Fourier transforms, and the constants that go with them.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/fourier.h"
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

using model::Complex;

/// From a last axis of 1 or 2.
Complex complex_of(const Tensor& x) {
  const std::int64_t parts = x.shape()[-1];
  if (parts != 1 && parts != 2)
    fail(ErrorCode::shape_mismatch, "its signal is {}, whose last axis must be 1 or 2", x.shape());
  return {element(as_real(x), -1, 0), parts == 2 ? element(as_real(x), -1, 1) : Tensor()};
}

Tensor import_dft(const Arguments& node) {
  const int axis = node.axis(node.opset() < 20 ? 1 : -2);
  if (axis == node.rank() - 1) fail(ErrorCode::bad_file, "its axis is that of the real and imaginary parts");
  const bool inverse = node.flag("inverse");
  const bool one_sided = node.flag("onesided");
  const std::int64_t length =
      node.integer("dft_length", inverse && one_sided ? 2 * (node.shape()[axis] - 1) : node.shape()[axis]);
  Complex signal = complex_of(node.x()).with([&](const Tensor& part) { return moved(part, axis, -1); });
  if (inverse && one_sided) {
    // Each bin but the first and the middle one stands for its mirror image too.
    const Tensor bin = positions(node.shape()[axis]);
    const Tensor weight =
        where((bin == 0) | (cast(bin, DataType::int64) * 2 == length), 1.0, where(bin <= length / 2, 2.0, 0.0));
    signal = signal.with([&](const Tensor& part) { return part * weight; });
  }
  const Complex result =
      fourier(signal, length, one_sided && !inverse ? length / 2 + 1 : length, inverse, node.scope().folding())
          .with([&](const Tensor& part) { return moved(inverse ? part / length : part, -1, axis); });
  return cast(inverse && one_sided ? unsqueeze(result.real, -1) : stacked({result.real, result.imaginary}, -1),
              node.x().type());
}

Tensor import_stft(const Arguments& node) {
  const Tensor window = node.tensor("window");
  const std::int64_t samples = node.shape()[1];
  const std::int64_t step = node.small("frame_step");
  const std::int64_t length = node.small("frame_length", window ? window.shape()[0] : samples);
  if (step < 1 || length < 1 || length > samples)
    fail(ErrorCode::invalid_argument, "frames of {} every {} do not suit {} samples", length, step, samples);
  const Tensor at = positions((samples - length) / step + 1, 0, 2) * step + positions(length);
  // Some exporters leave out the last axis of a real signal.
  const Complex frames =
      (node.rank() == 2 ? Complex{as_real(node.x())} : complex_of(node.x())).with([&](const Tensor& part) {
        return window ? gather(part, at, 1) * as_real(window) : gather(part, at, 1);
      });
  const Complex result =
      fourier(frames, length, node.flag("onesided", true) ? length / 2 + 1 : length, false, node.scope().folding());
  return cast(stacked({result.real, result.imaginary}, -1), node.x().type());
}

/// A sum of cosines with these weights.
Operator cosine_window(std::string_view name, double constant, double first, double second) {
  const auto import = [=](const Arguments& node) {
    const Shape shape{node.integer("size")};
    node.spend(shape[0]);
    const double turn = 2 * std::numbers::pi / static_cast<double>(shape[0] - (node.flag("periodic", true) ? 0 : 1));
    std::vector<float> values;
    for (std::int64_t i = 0; i < shape[0]; ++i) {
      const double angle = turn * static_cast<double>(i);
      values.push_back(static_cast<float>(constant - first * std::cos(angle) + second * std::cos(2 * angle)));
    }
    return cast(Tensor::constant(shape, values), node.type("output_datatype", DataType::float32));
  };
  return {name, 17, "#size", "output_datatype:type periodic", import};
}

Tensor import_mel_matrix(const Arguments& node) {
  const std::int64_t length = node.small("dft_length");
  const Shape shape{length / 2 + 1, node.integer("num_mel_bins")};
  node.spend(shape.elements() + shape[1]);
  const auto mel_of = [&](const char* name) { return std::log10(1 + static_cast<double>(node.number(name)) / 700); };
  const double lowest = mel_of("lower_edge_hertz");
  const double step = (mel_of("upper_edge_hertz") - lowest) / static_cast<double>(shape[1] + 2);
  std::vector<float> edges;
  for (std::int64_t i = 0; i < shape[1] + 2; ++i) {
    const double hertz = 700 * (std::pow(10, lowest + step * static_cast<double>(i)) - 1);
    edges.push_back(
        static_cast<float>(std::floor(static_cast<double>(length + 1) * hertz / node.number("sample_rate"))));
  }
  const auto edge = [&](int which) {
    return slice(Tensor::constant({shape[1] + 2}, edges), {0, which, which + shape[1]});
  };
  const Tensor bin = as_real(positions(shape[0], 0, 2));
  const Tensor sides =
      where(bin < edge(1), (bin - edge(0)) / (edge(1) - edge(0)), (edge(2) - bin) / (edge(2) - edge(1)));
  return cast(where(bin == edge(1), 1, where((bin > edge(0)) & (bin < edge(2)), sides, 0)),
              node.type("output_datatype", DataType::float32));
}

}  // namespace

Operators signal_operators() {
  return {
      cosine_window("BlackmanWindow", 0.42, 0.5, 0.08),
      cosine_window("HammingWindow", 25.0 / 46, 21.0 / 46, 0),
      cosine_window("HannWindow", 0.5, 0.5, 0),
      {"DFT", 17, "x #dft_length? #axis?", "axis inverse onesided", import_dft},
      {"MelWeightMatrix", 17, "#num_mel_bins #dft_length #sample_rate #lower_edge_hertz #upper_edge_hertz",
       "output_datatype:type", import_mel_matrix},
      {"STFT", 17, "x #frame_step window? #frame_length?", "onesided", import_stft},
  };
}

}  // namespace gltensor::onnx
