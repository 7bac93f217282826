// PNG and JPEG files. Each throws `bad_file` or `limit_exceeded`, and leaves it to the caller to say which file it was.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "gltensor/runtime/image.h"

namespace gltensor::cli {

constexpr std::int64_t kMostPhotoPixels = std::int64_t{1} << 27;
constexpr std::uint64_t kLargestInputFile = INT32_MAX;

enum class Alpha {
  over_white,  ///< RGB, with white behind what is transparent.
  keep,        ///< RGBA.
};

/// What a photo really uses of its four channels.
struct PhotoTraits {
  bool has_color = true;
  bool has_alpha = false;
};

struct Photo {
  Tensor image;  ///< RGBA, turned upright.
  PhotoTraits traits;
};

bool is_photo(std::string_view bytes);
/// EXIF's orientation, from 1 to 8 in a sound file.
int orientation_of(std::string_view bytes);
/// With no context its image is a constant, whose work would be the CPU's.
Photo read_photo(GLContext* context, std::string_view bytes);
/// Its image alone.
Tensor decode_photo(GLContext& context, std::string_view bytes, Alpha alpha = Alpha::over_white);
/// An RGBA image as RGB.
Tensor over_white(const Tensor& image);
bool can_hold_alpha(const std::filesystem::path& path);
/// Throws unless the name's ending is that of a PNG or a JPEG.
void check_photo_path(const std::filesystem::path& path);
/// Rows of one to four channels. The name's ending chooses between PNG and JPEG.
void save_photo(std::span<const std::uint8_t> pixels, const PlaneLayout& layout, const std::filesystem::path& path);

}  // namespace gltensor::cli
