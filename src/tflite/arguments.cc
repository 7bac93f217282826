#include "tflite/arguments.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gltensor::tflite {
namespace {

constexpr int kImageRank = 4;

/// One with fewer axes broadcasts as it would have.
Tensor to_planar(const Tensor& x) {
  if (x.shape().rank() == 0) return x;
  Sizes sizes = sizes_of(x);
  sizes.insert(sizes.begin(), kImageRank - sizes.size(), 1);
  return transpose(reshape(x, sizes), {0, 3, 1, 2});
}

Tensor from_planar(const Tensor& x) { return transpose(x, {0, 2, 3, 1}); }

/// Whether all the inputs and outputs that have steps have the same, of one size.
bool share_steps(const Node& node) {
  const Declared& first = *node.outputs[0];
  const auto is_alike = [&](const std::shared_ptr<const Declared>& other) {
    return !other || !other->is_quantized() || (other->type == first.type && other->quantization == first.quantization);
  };
  return first.quantization.scales.size() == 1 && std::all_of(node.inputs.begin(), node.inputs.end(), is_alike) &&
         std::all_of(node.outputs.begin(), node.outputs.end(), is_alike);
}

/// An activation of steps, which is a clip unless it is tanh.
Tensor activated_steps(const model::Quantized& y, std::string_view activation) {
  if (activation == "NONE") return y.values;
  if (activation == "TANH") return quantize(tanh(y.real()), y.scale, y.zero);
  const auto bound = [&](double value) { return quantize(activated(full({}, value), activation), y.scale, y.zero); };
  return clip(y.values, bound(-HUGE_VAL), bound(HUGE_VAL));
}

}  // namespace

Tensor activated(const Tensor& x, std::string_view activation) {
  if (activation == "RELU") return relu(x);
  if (activation == "RELU6") return relu6(x);
  if (activation == "RELU_N1_TO_1") return clip(x, -1, 1);
  return activation == "TANH" ? tanh(x) : x;
}

Arguments::Arguments(const Node& node, Items& items, model::Scope& scope)
    : node_(node), items_(items), scope_(scope), keeps_steps_(node.op->moves && share_steps(node)) {
  bool fits = true;
  for (std::size_t i = 0; i < inputs(); ++i) {
    const model::InputRule* rule = node.op->input(i);
    if (items[i].sequence && rule && !rule->takes_any) fail(ErrorCode::bad_file, "its {} is complex", rule->name);
    has_planar_input_ |= static_cast<bool>(items[i].planar);
    fits &= !items[i].tensor || items[i].tensor.shape().rank() <= kImageRank;
  }
  has_planar_input_ &= fits && node.outputs[0]->quantization.scales.size() <= 1;
}

std::size_t Arguments::position_of(std::string_view name) const {
  const std::vector<model::InputRule>& rules = node_.op->inputs;
  const auto found =
      std::find_if(rules.begin(), rules.end(), [&](const model::InputRule& rule) { return rule.name == name; });
  return found == rules.end() ? SIZE_MAX : found - rules.begin();
}

const Item& Arguments::item(std::string_view name) const {
  static const Item absent;
  const std::size_t position = position_of(name);
  return position < inputs() ? items_[position] : absent;
}

Tensor Arguments::values_at(std::size_t position, bool as_planar) const {
  const Item& given = items_[position];
  return !as_planar ? given.tensor : given.planar ? given.planar : to_planar(given.tensor);
}

Tensor Arguments::real(std::size_t position, bool as_planar) const {
  if (position >= inputs() || !items_[position].tensor) return {};
  const Declared& declared = *node_.inputs[position];
  if (as_planar && declared.quantization.scales.size() > 1) return to_planar(real(position, false));
  Tensor values = values_at(position, as_planar);
  if (is_floating(values.type())) return as_real(values);
  if (keeps_steps_ || !declared.quantization) return values;
  const model::Quantized given = declared.with_steps(values, values.shape().rank());
  if (declared.is_quantized()) return given.real();
  return node_.op->input(position)->name.ends_with("bias") ? as_real(values) * given.scale : values;
}

std::optional<model::Quantized> Arguments::steps(std::string_view name, bool as_image) {
  const std::size_t position = position_of(name);
  const Declared& declared = *node_.inputs[position];
  if (!declared.is_quantized() || (as_image && declared.quantization.scales.size() > 1)) return std::nullopt;
  if (as_image) static_cast<void>(image(name));
  const Tensor values = values_at(position, as_image);
  return declared.with_steps(values, values.shape().rank());
}

std::int64_t Arguments::zero() const { return keeps_steps_ ? output().quantization.zeros[0] : 0; }

Tensor Arguments::image(std::string_view name) {
  const Shape& shape = item(name).tensor.shape();
  if (shape.rank() != kImageRank) fail(ErrorCode::shape_mismatch, "its {} is {}, and not [N, H, W, C]", name, shape);
  is_planar_ = true;
  return real(position_of(name), true);
}

Tensor Arguments::operand(std::size_t position) {
  is_planar_ = has_planar_input_;
  return real(position, is_planar_);
}

int Arguments::axis_in(const Tensor& operand, std::int64_t axis) const {
  constexpr std::array kPlanarAxes{0, 2, 3, 1};
  const int rank = operand.shape().rank();
  if (axis < -rank || axis >= rank) fail(ErrorCode::shape_mismatch, "there is no axis {} among {}", axis, rank);
  const auto from_zero = static_cast<int>(axis < 0 ? axis + rank : axis);
  return is_planar_ ? kPlanarAxes[from_zero] : from_zero;
}

Tensor Arguments::in_file_order(const Tensor& result) {
  return std::exchange(is_planar_, false) ? from_planar(result) : result;
}

std::vector<double> Arguments::numbers(std::string_view name) const {
  // More than any list of sizes has, and few enough to stand in a message.
  constexpr std::int64_t kLongestList = 65536;
  if (!has(name)) {
    const auto found = node_.options.find(name);
    if (found == node_.options.end()) fail(ErrorCode::bad_file, "it lacks its {}", name);
    return found->second;
  }
  const Tensor given = tensor(name);
  if (given.shape().elements() > kLongestList)
    fail(ErrorCode::limit_exceeded, "its {} is {}; the limit is {} values", name, given.shape(), kLongestList);
  std::vector<double> values(given.shape().elements());
  const graph::ValuesPtr host = values.empty() ? nullptr : model::known(given);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = host->number(i);
  return values;
}

Sizes Arguments::integers(std::string_view name) const {
  Sizes values;
  for (const double value : numbers(name)) {
    if (value != std::floor(value)) fail(ErrorCode::bad_file, "its {} must be integers", name);
    // What lies further out means the same, or is refused later, and no product of two can overflow.
    values.push_back(static_cast<std::int64_t>(std::clamp<double>(value, -INT32_MAX, INT32_MAX)));
  }
  return values;
}

Sizes Arguments::integers(std::string_view name, std::size_t count) const {
  Sizes values = integers(name);
  if (values.size() != count)
    fail(ErrorCode::bad_file, "its {} has {} values, but must have {}", name, values.size(), count);
  return values;
}

float Arguments::number(std::string_view name) const {
  const std::vector<double> values = numbers(name);
  if (values.size() != 1) fail(ErrorCode::bad_file, "its {} has {} values, but must have 1", name, values.size());
  return static_cast<float>(values[0]);
}

std::string_view Arguments::mode(std::string_view name) const {
  const std::vector<OptionRule>& rules = node_.op->options;
  const auto rule =
      std::find_if(rules.begin(), rules.end(), [&](const OptionRule& other) { return other.name == name; });
  return rule == rules.end() ? "NONE" : rule->modes[integer(name)];
}

std::vector<Tensor> Arguments::run_step(std::size_t which, std::vector<Tensor> more) const {
  Items given(items().begin(), items().end());
  given.push_back(Item::sequence_of(std::move(more)));
  return scope_.call(network(which), std::move(given))[0].sequence.value();
}

Tensor Arguments::finished(Tensor result, const Declared& declared) const {
  const std::string_view activation = mode("activation");
  if (!declared.is_quantized()) {
    result = activated(result, activation);
    // Weights are halves only until they are dequantised.
    return declared.type == DataType::float16 && model::is_constant(result) ? as_real(result)
                                                                            : cast(result, declared.type);
  }
  model::Quantized y = declared.with_steps({}, result.shape().rank());
  if (is_floating(result.type())) return quantize(activated(result, activation), y.scale, y.zero);
  y.values = cast(result, declared.type);
  return activated_steps(y, activation);
}

Items Arguments::as_declared(Items results) const {
  if (std::ssize(results) < outputs())
    fail(ErrorCode::bad_file, "it has {} outputs, but the operator gives {}", outputs(), results.size());
  results.resize(node_.outputs.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    Item& result = results[i];
    if (result.sequence) continue;
    const Declared& declared = *node_.outputs[i];
    const bool stays_planar =
        is_planar_ && declared.quantization.scales.size() <= 1 && !model::is_constant(result.tensor);
    result.tensor = finished(is_planar_ && !stays_planar ? from_planar(result.tensor) : result.tensor, declared);
    if (!stays_planar) continue;
    result.planar = result.tensor;
    result.tensor = from_planar(result.planar);
  }
  return results;
}

}  // namespace gltensor::tflite
