#include "cli/photo.h"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <memory>

#include "core/files.h"
#include "core/format.h"
#include "gltensor/runtime/elementwise.h"

namespace gltensor::cli {
namespace {

constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1a\n";

/// A PNG's eXIf chunk as a JPEG's segment would have it, or nothing.
std::string exif_in_png(std::string_view bytes) {
  // A chunk is its length, its type, its data and a checksum.
  for (std::uint64_t at = kPngMagic.size(); at + 8 <= bytes.size();) {
    std::uint64_t length = 0;
    for (const char byte : bytes.substr(at, 4)) length = length << 8 | static_cast<unsigned char>(byte);
    if (bytes.substr(at + 4, 4) == "eXIf") return std::string("Exif\0\0", 6).append(bytes.substr(at + 8, length));
    at += length + 12;
  }
  return {};
}

ExifData* read_exif(std::string_view bytes) {
  const std::string segment = bytes.starts_with(kPngMagic) ? exif_in_png(bytes) : std::string();
  if (bytes.starts_with(kPngMagic)) bytes = segment;
  return exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

Tensor upright(const Tensor& image, int orientation) {
  switch (orientation) {
    case 2: return flip(image, 3);
    case 3: return rotate90(image, 2);
    case 4: return flip(image, 2);
    case 5: return flip(rotate90(image, 1), 3);
    case 6: return rotate90(image, 1);
    case 7: return flip(rotate90(image, 3), 3);
    case 8: return rotate90(image, 3);
    default: return image;
  }
}

std::string ending_of(const std::filesystem::path& path) {
  std::string ending = path.extension().string();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

template <class Level>
PhotoTraits traits_of(std::span<const Level> rgba) {
  PhotoTraits traits{.has_color = false};
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    traits.has_color |= rgba[i] != rgba[i + 1] || rgba[i] != rgba[i + 2];
    traits.has_alpha |= rgba[i + 3] != std::numeric_limits<Level>::max();
  }
  return traits;
}

[[noreturn]] void refuse_photo() {
  fail(ErrorCode::bad_file, "it is truncated, corrupt, or a kind of PNG or JPEG that cannot be decoded ({})",
       escaped(stbi_failure_reason() ? stbi_failure_reason() : ""));
}

}  // namespace

bool is_photo(std::string_view bytes) { return bytes.starts_with(kPngMagic) || bytes.starts_with("\xff\xd8\xff"); }

int orientation_of(std::string_view bytes) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(read_exif(bytes), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
}

Photo read_photo(GLContext* context, std::string_view bytes) {
  if (!is_photo(bytes)) {
    refuse_known_formats(bytes, "a PNG or JPEG");
    fail(ErrorCode::bad_file, "it is not a PNG or JPEG");
  }
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto length = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  if (!stbi_info_from_memory(data, length, &width, &height, nullptr)) refuse_photo();
  if (std::int64_t{width} * height > kMostPhotoPixels) {
    fail(ErrorCode::limit_exceeded, "it is {}x{}; the limit is {} pixels", width, height, kMostPhotoPixels);
  }
  const bool is_deep = stbi_is_16_bit_from_memory(data, length) != 0;
  const std::unique_ptr<void, void (*)(void*)> decoded(
      is_deep ? static_cast<void*>(stbi_load_16_from_memory(data, length, &width, &height, nullptr, 4))
              : stbi_load_from_memory(data, length, &width, &height, nullptr, 4),
      stbi_image_free);
  if (!decoded) refuse_photo();

  const Shape shape{height, width, 4};
  const auto count = static_cast<std::size_t>(shape.elements());
  const auto upright_image = [&](HostSpan values, double scale) {
    const Tensor pixels = context ? Tensor::from(*context, shape, values) : Tensor::constant(shape, values);
    return upright(from_pixels(scale == 1 ? pixels : pixels / scale, 4), orientation_of(bytes));
  };
  if (is_deep) {
    const std::span levels(static_cast<const std::uint16_t*>(decoded.get()), count);
    return {upright_image(std::vector<float>(levels.begin(), levels.end()), UINT16_MAX), traits_of(levels)};
  }
  const std::span levels(static_cast<const std::uint8_t*>(decoded.get()), count);
  return {upright_image(levels, 1), traits_of(levels)};
}

Tensor decode_photo(GLContext& context, std::string_view bytes, Alpha alpha) {
  const Tensor image = read_photo(&context, bytes).image;
  return alpha == Alpha::keep ? image : over_white(image);
}

Tensor over_white(const Tensor& image) {
  const std::vector<Tensor> parts = split(image, {3, 1}, 1);
  return parts[0] * parts[1] + (1 - parts[1]);
}

bool can_hold_alpha(const std::filesystem::path& path) { return ending_of(path) == ".png"; }

void check_photo_path(const std::filesystem::path& path) {
  const std::string ending = ending_of(path);
  if (ending != ".png" && ending != ".jpg" && ending != ".jpeg")
    fail(ErrorCode::bad_file, "its name must end in .png or .jpg");
}

void save_photo(std::span<const std::uint8_t> pixels, const PlaneLayout& layout, const std::filesystem::path& path) {
  constexpr int kJpegQuality = 95;
  check_photo_path(path);
  std::string bytes;
  const auto append = [](void* file, void* data, int size) {
    static_cast<std::string*>(file)->append(static_cast<const char*>(data), size);
  };
  const int encoded = ending_of(path) == ".png" ? stbi_write_png_to_func(append, &bytes, layout.width, layout.height,
                                                                         layout.channels, pixels.data(), 0)
                                                : stbi_write_jpg_to_func(append, &bytes, layout.width, layout.height,
                                                                         layout.channels, pixels.data(), kJpegQuality);
  if (encoded == 0) fail(ErrorCode::bad_file, "a {}x{} image cannot be encoded", layout.width, layout.height);
  write_file(path, {bytes});
}

}  // namespace gltensor::cli
