#include "support/array.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/host_data.h"
#include "runtime/access.h"

namespace gltensor::test {
namespace {

// A few roundings of float32, and of a half.
constexpr double kFloatError = 4e-6;
constexpr double kHalfError = 2e-3;

template <class T>
std::vector<double> read_as(const Tensor& tensor) {
  const std::vector<T> values = tensor.read<T>();
  return {values.begin(), values.end()};
}

template <class Make>
Tensor to_tensor(const Array& array, const Make& make) {
  HostData data(array.type, array.values.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    const double value = array.values[i];
    data.set(i, is_floating(array.type) ? from_float(static_cast<float>(value)) : static_cast<Scalar>(value));
  }
  return make(HostSpan(data.data(), data.size(), array.type));
}

}  // namespace

void for_each_index(const Index& sizes, const std::function<void(const Index&)>& visit) {
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) return;
  for (Index index(sizes.size());;) {
    visit(index);
    std::size_t axis = sizes.size();
    for (; axis > 0 && ++index[axis - 1] == sizes[axis - 1]; --axis) index[axis - 1] = 0;
    if (axis == 0) return;
  }
}

Array Array::make(const Index& sizes, DataType type, const std::function<double(const Index&)>& element) {
  Array array{Shape(sizes), type};
  for_each_index(sizes, [&](const Index& index) { array.values.push_back(wrapped(element(index), type)); });
  return array;
}

Array Array::of(const Tensor& tensor) {
  const auto values = [&] {
    switch (tensor.type()) {
      case DataType::int32: return read_as<std::int32_t>(tensor);
      case DataType::int64: return read_as<std::int64_t>(tensor);
      case DataType::int16: return read_as<std::int16_t>(tensor);
      case DataType::int8: return read_as<std::int8_t>(tensor);
      case DataType::uint8: return read_as<std::uint8_t>(tensor);
      case DataType::boolean: return read_as<bool>(tensor);
      default: return read_as<float>(tensor);
    }
  };
  return {tensor.shape(), tensor.type(), values()};
}

double Array::at(const Index& index) const {
  const std::int64_t* coordinate = index.data() + index.size() - shape.rank();
  std::int64_t offset = 0;
  for (const std::int64_t size : shape) {
    if (size != 1 && (*coordinate < 0 || *coordinate >= size))
      throw std::out_of_range("the reference read out of range");
    offset = offset * size + (size == 1 ? 0 : *coordinate);
    ++coordinate;
  }
  return values[offset];
}

double Array::largest() const {
  double most = 0;
  for (const double value : values) most = std::isfinite(value) ? std::max(most, std::abs(value)) : most;
  return most;
}

Tensor Array::upload() const {
  return to_tensor(*this, [&](HostSpan data) { return Tensor::from(context(), shape, data); });
}

Tensor Array::constant() const {
  return to_tensor(*this, [&](HostSpan data) { return Tensor::constant(shape, data); });
}

std::mt19937& generator() {
  static std::mt19937 shared;  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat
  static const testing::TestInfo* user = nullptr;
  const testing::TestInfo* running = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(user, running) != running) shared.seed();  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  return shared;
}

std::int64_t pick(std::int64_t lowest, std::int64_t highest) {
  return lowest + static_cast<std::int64_t>(generator()() % static_cast<std::uint64_t>(highest - lowest + 1));
}

Array noise(const Index& sizes, DataType type) {
  return Array::make(sizes, type, [&](const Index& /*index*/) {
    if (is_floating(type)) return static_cast<double>(pick(-1024, 1024)) / 512;
    return static_cast<double>(type == DataType::boolean ? pick(0, 1) : pick(type == DataType::uint8 ? 0 : -9, 9));
  });
}

double wrapped(double value, DataType type) {
  if (is_floating(type)) return value;
  if (type == DataType::boolean) return value != 0 ? 1 : 0;
  const auto whole = static_cast<std::int64_t>(value);
  if (type == DataType::int16) return static_cast<std::int16_t>(whole);
  if (type == DataType::int8) return static_cast<std::int8_t>(whole);
  return type == DataType::uint8 ? static_cast<std::uint8_t>(whole) : static_cast<std::int32_t>(whole);
}

testing::AssertionResult agree(const Array& actual, const Array& expected, double absolute, double relative) {
  if (actual.shape != expected.shape || actual.type != expected.type) {
    return testing::AssertionFailure() << text("got {} {}, not {} {}", actual.shape, actual.type, expected.shape,
                                               expected.type);
  }
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    const double got = actual.values[i];
    const double want = expected.values[i];
    const double allowed = is_floating(expected.type) && std::isfinite(want) ? absolute + relative * std::abs(want) : 0;
    if (got == want || (std::isnan(got) && std::isnan(want)) || std::abs(got - want) <= allowed) continue;
    return testing::AssertionFailure() << text("element {} of {} {} is {}, not {} within {}", i, expected.shape,
                                               expected.type, got, want, allowed);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult agree_to_rounding(const Array& actual, const Array& expected, Precision precision) {
  const double error = precision == Precision::fp16 || expected.type == DataType::float16 ? kHalfError : kFloatError;
  testing::AssertionResult overall = agree(actual, expected, std::max(expected.largest(), 1.0) * error);
  if (!overall) return overall;
  // A sum that cancels keeps the error of its terms, for whose size the mean stands.
  double mean = 0;
  for (const double value : expected.values) {
    if (std::isfinite(value)) mean += std::abs(value) / static_cast<double>(expected.values.size());
  }
  return agree(actual, expected, mean * error, error);
}

Array run_plan(const std::vector<Array>& inputs, const Graph& graph, const compiler::Tuning& tuning) {
  Tensors placeholders;
  Tensors data;
  for (const Array& input : inputs) {
    placeholders.push_back(Tensor::input(context(), input.shape, input.type));
    data.push_back(input.upload());
  }
  return Array::of(runtime::Access::compile(placeholders, {graph(placeholders)}, tuning).run(data)[0]);
}

void expect_graph(const std::vector<Array>& inputs, const Graph& graph, const Array& expected) {
  const GLContext::Scope scope(context());
  Tensors data;
  Tensors constants;
  for (const Array& input : inputs) {
    data.push_back(input.upload());
    constants.push_back(input.constant());
  }
  EXPECT_TRUE(agree_to_rounding(Array::of(graph(data)), expected, Precision::fp32)) << "from data";
  EXPECT_TRUE(agree_to_rounding(Array::of(graph(constants)), expected, Precision::fp32)) << "from constants";
  for (const bool fuse : {true, false}) {
    EXPECT_TRUE(agree_to_rounding(run_plan(inputs, graph, {{Precision::fp16, fuse}}), expected, Precision::fp16))
        << (fuse ? "fused" : "unfused") << ", in half storage";
  }
}

}  // namespace gltensor::test
