#include "cli/inputs.h"

#include <algorithm>
#include <random>
#include <utility>

#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/values.h"
#include "core/files.h"
#include "core/format.h"
#include "core/picture_ports.h"
#include "gltensor/onnx/format.h"
#include "gltensor/runtime/indexing.h"

namespace gltensor::cli {
namespace {

std::string names_of(const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const TensorInfo& input : inputs) names.push_back(in_quotes(input.name));
  return join(names);
}

/// The file for each input, or nothing. Names and paths may both hold a "=".
std::vector<std::string> assign_files(const std::vector<TensorInfo>& wanted,
                                      const std::vector<std::string>& arguments) {
  std::vector<std::string> files(wanted.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    const auto named = std::find_if(wanted.begin(), wanted.end(),
                                    [&](const TensorInfo& input) { return argument.starts_with(input.name + '='); });
    if (named != wanted.end()) {
      std::string& file = files[named - wanted.begin()];
      if (!file.empty()) fail(ErrorCode::invalid_argument, "input {} is given twice", in_quotes(named->name));
      file = argument.substr(named->name.size() + 1);
    } else if (std::error_code ignored;
               argument.find('=') != std::string::npos && !std::filesystem::exists(argument, ignored)) {
      fail(ErrorCode::unknown_name, "{} is no file, and the model has no input {}; it has {}", argument,
           in_quotes(argument.substr(0, argument.find('='))), names_of(wanted));
    } else {
      unnamed.push_back(argument);
    }
  }
  for (const std::string& file : unnamed) {
    const auto free = std::find(files.begin(), files.end(), "");
    if (free == files.end()) {
      fail(ErrorCode::invalid_argument, "{} inputs were given, but the model has only [{}]", arguments.size(),
           names_of(wanted));
    }
    *free = file;
  }
  return files;
}

Shape shape_for(const TensorInfo& input, const PictureOptions& options) {
  if (input.decides_shapes)
    fail(ErrorCode::unbound, "input {} decides a shape, so give it with -i", in_quotes(input.name));
  TensorInfo fixed = input;
  if (fixed.dimensions && !fixed.dimensions->empty()) {
    std::vector<Dimension>& dimensions = *fixed.dimensions;
    const auto fix = [&](int axis, std::int64_t size) { dimensions[axis].size = dimensions[axis].size.value_or(size); };
    if (const std::optional<ImageAxes> axes = image_axes(dimensions); axes && options.width > 0) {
      fix(axes->column, options.width);
      fix(axes->row, options.height);
    }
    fix(0, 1);
  }
  return blame("give a file with -i, or an image's size with --size", [&] { return fixed.shape(); });
}

/// Floats are noise from 0 to 1, and the rest zeros, which are valid as indices.
Tensor made_up(const Shape& shape, DataType type) {
  if (!is_floating(type)) return Tensor::constant(shape, HostData(type, shape.elements()).span());
  HostData values(DataType::float32, shape.elements());
  std::minstd_rand engine;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same for every run
  std::generate_n(values.data<float>(), values.size(), [&] { return static_cast<float>(engine()) * 0x1p-31F; });
  return Tensor::constant(shape, values.converted(type).span());
}

Inputs load_all(GLContext* context, const std::vector<TensorInfo>& wanted, const Job& job, Missing missing,
                Tensor frame) {
  const std::vector<std::string> files = assign_files(wanted, job.inputs);
  Inputs inputs;
  const auto fit = [&](const Photo& photo, std::size_t port, bool is_shown) {
    const TensorInfo& input = wanted[port];
    const std::int64_t channels = picture_channels(input);
    if (is_shown) {
      inputs.photo_channels = channels;
      inputs.photo = with_stated_range(job.photo, input);
      inputs.photo_port = port;
      inputs.original = photo;
    }
    return image_to_input(channels == 4 ? photo.image : over_white(photo.image), input, job.photo);
  };
  const auto load = [&](const std::filesystem::path& path, std::size_t port) {
    const std::string bytes = read_file(path, kLargestInputFile);
    if (bytes.starts_with(kNpyMagic)) return decode_npy(bytes, wanted[port].type);
    if (is_photo(bytes)) return fit(read_photo(context, bytes), port, !inputs.original.image);
    if (path.extension() == ".pb") return Tensor();
    refuse_known_formats(bytes, "a .npy, .pb, PNG or JPEG file");
    fail(ErrorCode::bad_file, "it is not a .npy, .pb, PNG or JPEG file");
  };
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (files[i].empty() && frame) {
      inputs.tensors.push_back(fit({std::exchange(frame, {}), {}}, i, true));
      continue;
    }
    if (files[i].empty() && missing == Missing::refuse) {
      fail(ErrorCode::unbound, "input {} ({}) is missing; give it with -i", in_quotes(wanted[i].name), wanted[i]);
    }
    if (files[i].empty()) {
      const Shape shape = shape_for(wanted[i], job.photo);
      inputs.tensors.push_back(context ? made_up(shape, wanted[i].type) : full(shape, 0, wanted[i].type));
      continue;
    }
    // A TensorProto has no mark to know it by.
    const Tensor marked = blame(files[i], [&] { return load(files[i], i); });
    inputs.tensors.push_back(marked ? marked : load_onnx_tensor(files[i]));
  }
  if (frame) fail(ErrorCode::invalid_argument, "every input has a file, so none is left for the frames");
  return inputs;
}

}  // namespace

Inputs load_inputs(GLContext* context, const std::vector<TensorInfo>& wanted, const Job& job, Missing missing) {
  return load_all(context, wanted, job, missing, {});
}

Inputs load_inputs_around(GLContext& context, const std::vector<TensorInfo>& wanted, const Job& job,
                          const Tensor& frame) {
  return load_all(&context, wanted, job, Missing::refuse, frame);
}

}  // namespace gltensor::cli
