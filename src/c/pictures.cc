#include "c/tensors.h"
#include "core/picture_ports.h"

namespace gltensor::c {
namespace {

/// All but the mean and the deviation.
TensorInfo port_for(const glt_tensor_info& info) {
  TensorInfo port{or_empty(info.name), static_cast<DataType>(choice(info.type, GLT_INT16, "type"))};
  if (info.rank != -1) {
    port.dimensions.emplace();
    for (const std::int64_t size : std::span(info.shape, choice(info.rank, GLT_MAX_RANK, "rank")))
      port.dimensions->push_back({size < 0 ? std::nullopt : std::optional(size)});
  }
  if (info.scale != 0) port.quantization = {info.scale, info.zero_point};
  return port;
}

TensorInfo with_range(TensorInfo port, const glt_tensor_info& info, std::int64_t channels) {
  const auto is_set = [](float value) { return value != 0; };
  if (std::none_of(info.mean, std::end(info.mean), is_set) &&
      std::none_of(info.deviation, std::end(info.deviation), is_set))
    return port;
  port.mean.assign(info.mean, info.mean + channels);
  port.deviation.assign(info.deviation, info.deviation + channels);
  return port;
}

PictureOptions picture_options(const glt_picture_options* options) {
  const glt_picture_options given = take_struct(options, "options");
  return {.bgr = given.is_bgr != 0, .fit = static_cast<Fit>(choice(given.fit, GLT_FIT_PAD, "fit"))};
}

template <class Use>
void with_converter(const TextureObject& texture, const Use& use) {
  const std::shared_ptr<ContextObject> context = texture.context.lock();
  if (!context) fail(ErrorCode::invalid_state, "the texture's context has been destroyed");
  const GLContext::Scope scope(context->gl);
  if (!context->pictures) context->pictures = std::make_shared<PictureConverter>(context->gl);
  use(*context->pictures);
}

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_tensor_from_texture(glt_texture* texture, const glt_tensor_info* input,
                                   const glt_picture_options* options, glt_tensor** tensor) {
  return guarded([&] {
    glt_tensor*& made = cleared(tensor, "tensor");
    const auto source = find<TextureObject>(texture);
    const glt_tensor_info info = take_struct(not_null(input, "input"), "input");
    const TensorInfo port = port_for(info);
    with_converter(*source, [&](PictureConverter& pictures) {
      made = publish_tensor(
          pictures.read(*source->gl, with_range(port, info, picture_channels(port)), picture_options(options)));
    });
  });
}

glt_status glt_tensor_to_texture(glt_tensor* tensor, const glt_tensor_info* output, const glt_picture_options* options,
                                 glt_texture* texture) {
  return guarded([&] {
    Operands operands;
    const Tensor values = operands.add(tensor);
    const auto target = find<TextureObject>(texture);
    const glt_tensor_info info = take_struct(output, "output");
    const std::optional<ImageAxes> axes = image_axes(values.shape());
    const std::int64_t channels = axes && axes->channel >= 0 ? values.shape()[axes->channel] : 1;
    with_converter(*target, [&](PictureConverter& pictures) {
      pictures.write(values, *target->gl, with_range(port_for(info), info, channels), picture_options(options));
    });
  });
}
