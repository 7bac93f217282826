#include "gltensor/runtime/pictures.h"

#include <algorithm>
#include <list>

#include "core/format.h"
#include "core/picture_ports.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/image.h"
#include "gltensor/runtime/reductions.h"

namespace gltensor {
namespace {

double side_ratio(std::int64_t a, std::int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

Tensor fitted(const Tensor& image, std::int64_t height, std::int64_t width, Fit fit) {
  // As Pillow and torchvision do it, with which most models were trained.
  const ResizeOptions filter{.antialias = true, .exclude_outside = true};
  const Shape& shape = image.shape();
  if (shape[2] == height && shape[3] == width) return image;
  if (fit == Fit::stretch) return resize(image, {height, width}, filter);
  const Rect place = placement_of(shape[3], shape[2], width, height, fit);
  // Negative amounts crop.
  return pad(resize(image, {place.height, place.width}, filter), {0, 0, place.y, place.x},
             {0, 0, height - place.height - place.y, width - place.width - place.x});
}

/// Between grey, RGB and RGBA.
Tensor recoloured(Tensor image, std::int64_t channels) {
  if (image.shape()[1] == channels) return image;
  image = image.shape()[1] == 1 ? reorder_channels(image, {0, 0, 0}) : slice(image, {.axis = 1, .stop = 3});
  if (channels == 1) return sum(image * Tensor::constant({3, 1, 1}, {0.299F, 0.587F, 0.114F}), 1, {.keep_dims = true});
  return channels == 3 ? image : pad(image, 0, {0, 1, 0, 0}, {.value = 1});
}

Tensor swap_red_and_blue(const Tensor& image) {
  const std::int64_t channels = image.shape()[1];
  return channels == 1 ? image : reorder_channels(image, channels == 3 ? Ints{2, 1, 0} : Ints{2, 1, 0, 3});
}

Tensor one_for_each_channel(const char* option, std::vector<float> values, float fallback, std::int64_t channels) {
  if (values.empty()) values = {fallback};
  if (values.size() != 1 && std::ssize(values) != channels) {
    fail(ErrorCode::invalid_argument, "{} has {} values, but the model's image has {} channel(s)", option,
         values.size(), channels);
  }
  return Tensor::constant({std::ssize(values), 1, 1}, values);
}

struct Normalization {
  Normalization(const PictureOptions& options, DataType type, std::int64_t channels)
      : mean(one_for_each_channel("the mean", options.mean, 0, channels)),
        deviation(one_for_each_channel("the deviation", options.deviation,
                                       is_floating(type) && options.mean.empty() ? 255 : 1, channels)) {
    if (std::count(options.deviation.begin(), options.deviation.end(), 0) > 0)
      fail(ErrorCode::invalid_argument, "a deviation is 0");
  }

  Tensor mean;
  Tensor deviation;
};

Tensor rounded_to(const Tensor& values, DataType type) {
  if (is_floating(type)) return cast(values, type);
  return size_of(type) == 1 && type != DataType::boolean ? quantize(values, 1, full({}, 0, type))
                                                         : cast(round(values), type);
}

std::string key_of(const TensorInfo& port, const PictureOptions& options) {
  const PictureOptions stated = with_stated_range(options, port);
  const Quantization steps = port.quantization.value_or(Quantization());
  return text("{} {} {}; {}; {}; {} {} {} {}", port, steps.scale, steps.zero_point, join(stated.mean),
              join(stated.deviation), options.bgr, static_cast<int>(options.fit), options.width, options.height);
}

}  // namespace

Tensor image_to_input(const Tensor& image, const TensorInfo& input, const PictureOptions& options) {
  if (const Shape& shape = image.shape();
      shape.rank() != 4 || shape[0] != 1 || (shape[1] != 1 && shape[1] != 3 && shape[1] != 4))
    fail(ErrorCode::shape_mismatch, "image_to_input: {} is not one image of 1, 3 or 4 channels", shape);
  const std::vector<Dimension> dimensions = input.dimensions.value_or(std::vector<Dimension>(4));
  const std::optional<ImageAxes> axes = image_axes(dimensions);
  if (!axes)
    fail(ErrorCode::shape_mismatch, "input {} is {}, which does not take a picture", in_quotes(input.name), input);

  std::optional<std::int64_t> height = dimensions[axes->row].size;
  std::optional<std::int64_t> width = dimensions[axes->column].size;
  for (const auto& [side, wanted] : {std::pair(&width, options.width), std::pair(&height, options.height)}) {
    if (wanted == 0) continue;
    if (wanted < 0 || side->value_or(wanted) != wanted) {
      fail(ErrorCode::shape_mismatch, "the size is {}x{}, but input {} is {}", options.width, options.height,
           in_quotes(input.name), input);
    }
    *side = wanted;
  }
  // A side that is left open keeps the picture's proportions.
  const Shape& picture = image.shape();
  const double factor = height ? side_ratio(*height, picture[2]) : width ? side_ratio(*width, picture[3]) : 1;
  Tensor x = fitted(image, height.value_or(scaled_side(picture[2], factor)),
                    width.value_or(scaled_side(picture[3], factor)), options.fit);

  const std::int64_t channels = picture_channels(input);
  x = recoloured(x, channels);
  if (options.bgr) x = swap_red_and_blue(x);
  const Normalization by(with_stated_range(options, input), input.type, channels);
  x = rounded_to((x * 255 - by.mean) / by.deviation, input.type);
  if (axes->channel > axes->column) x = transpose(x, {0, 2, 3, 1});

  std::vector<std::int64_t> sizes(x.shape().end() - dimensions.size(), x.shape().end());
  x = reshape(x, sizes);
  if (sizes.size() == 4) sizes[0] = dimensions[0].size.value_or(1);
  return broadcast_to(x, Shape(sizes));
}

Tensor output_to_image(const Tensor& values, const TensorInfo& output, const PictureOptions& options) {
  const std::optional<ImageAxes> axes = image_axes(values.shape());
  if (!axes || values.shape().elements() == 0)
    fail(ErrorCode::shape_mismatch, "an output of {} is not a picture", values.shape());
  Tensor x = cast(values, DataType::float32);
  if (output.quantization) x = (x - output.quantization->zero_point) * output.quantization->scale;
  while (x.shape().rank() < 4) x = unsqueeze(x, 0);
  x = slice(axes->channel > axes->column ? transpose(x, {0, 3, 1, 2}) : x, {.axis = 0, .stop = 1});
  const bool is_real = output.quantization || values.type() == DataType::boolean;
  const Normalization by(with_stated_range(options, {.name = "", .mean = output.mean, .deviation = output.deviation}),
                         is_real ? DataType::float32 : values.type(), x.shape()[1]);
  x = (x * by.deviation + by.mean) / 255;
  return options.bgr ? swap_red_and_blue(x) : x;
}

struct PictureConverter::Impl {
  GLContext& context;
  std::list<std::pair<std::string, Plan>> plans{};  ///< The latest first.

  Plan& plan_for(const std::string& use, const Tensor& given, const std::function<Tensor(const Tensor&)>& record) {
    constexpr std::size_t kMostPlans = 16;
    const std::string key = text("{} {} {}", given.type(), given.shape(), use);
    const auto known = std::find_if(plans.begin(), plans.end(), [&](const auto& entry) { return entry.first == key; });
    if (known != plans.end()) {
      plans.splice(plans.begin(), plans, known);
    } else {
      const Tensor placeholder = Tensor::input(context, given.shape(), given.type());
      plans.emplace_front(key, compile({placeholder}, {record(placeholder)}));
      if (plans.size() > kMostPlans) plans.pop_back();
    }
    return plans.front().second;
  }
};

PictureConverter::PictureConverter(GLContext& context) : impl_(std::make_unique<Impl>(Impl{context})) {}
PictureConverter::~PictureConverter() = default;

Tensor PictureConverter::read(const GLTexture& texture, const TensorInfo& input, const PictureOptions& options) {
  const Tensor pixels = Tensor::from_texture(texture);
  const auto record = [&](const Tensor& x) {
    return image_to_input(from_pixels(x, std::min(texture.channels(), picture_channels(input) == 4 ? 4 : 3)), input,
                          options);
  };
  return impl_->plan_for(key_of(input, options), pixels, record).run({pixels})[0];
}

void PictureConverter::write(const Tensor& values, GLTexture& texture, const TensorInfo& output,
                             const PictureOptions& options) {
  if (texture.channels() == 2) fail(ErrorCode::type_mismatch, "a picture has 1 or 4 channels, and this texture has 2");
  const auto record = [&](const Tensor& x) {
    const Fit back = options.fit == Fit::crop ? Fit::pad : options.fit == Fit::pad ? Fit::crop : Fit::stretch;
    const Tensor image = fitted(output_to_image(x, output, options), texture.height(), texture.width(), back);
    return transpose(squeeze(recoloured(image, texture.channels()), 0), {1, 2, 0});
  };
  const std::string use =
      text("{}x{}x{} {}", texture.width(), texture.height(), texture.channels(), key_of(output, options));
  impl_->plan_for(use, values, record).run({values}, {texture});
}

}  // namespace gltensor
