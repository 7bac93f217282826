#include "cli/inputs.h"

#include <algorithm>
#include <random>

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

}  // namespace

Inputs load_inputs(GLContext* context, const std::vector<TensorInfo>& wanted, const Job& job, Missing missing) {
  const std::vector<std::string> files = assign_files(wanted, job.inputs);
  Inputs inputs;
  const auto load = [&](const std::filesystem::path& path, const TensorInfo& input) {
    const std::string bytes = read_file(path, kLargestInputFile);
    if (bytes.starts_with(kNpyMagic)) return decode_npy(bytes, input.type);
    if (is_photo(bytes)) {
      const std::int64_t channels = picture_channels(input);
      if (inputs.photo_channels == 0)
        std::tie(inputs.photo_channels, inputs.photo) = std::pair(channels, with_stated_range(job.photo, input));
      const Alpha alpha = channels == 4 ? Alpha::keep : Alpha::over_white;
      return image_to_input(context ? decode_photo(*context, bytes, alpha) : decode_photo(bytes, alpha), input,
                            job.photo);
    }
    if (path.extension() == ".pb") return Tensor();
    refuse_known_formats(bytes, "a .npy, .pb, PNG or JPEG file");
    fail(ErrorCode::bad_file, "it is not a .npy, .pb, PNG or JPEG file");
  };
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (files[i].empty() && missing == Missing::refuse) {
      fail(ErrorCode::unbound, "input {} ({}) is missing; give it with -i", in_quotes(wanted[i].name), wanted[i]);
    }
    if (files[i].empty()) {
      const Shape shape = shape_for(wanted[i], job.photo);
      inputs.tensors.push_back(context ? made_up(shape, wanted[i].type) : full(shape, 0, wanted[i].type));
      continue;
    }
    // A TensorProto has no mark to know it by.
    const Tensor marked = blame(files[i], [&] { return load(files[i], wanted[i]); });
    inputs.tensors.push_back(marked ? marked : load_onnx_tensor(files[i]));
  }
  return inputs;
}

}  // namespace gltensor::cli
