#include "files.h"

#include <libexif/exif-data.h>
#include <stb_easy_font.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace demo {
namespace {

using namespace gltensor;

/// EXIF's orientation, from 1 to 8.
int orientation_of(const std::string& path) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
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

}  // namespace

Tensor load_photo(GLContext& context, const std::string& path) {
  PlaneLayout layout{.channels = 4};
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load(path.c_str(), &layout.width, &layout.height, nullptr, 4), stbi_image_free);
  if (!bytes) throw std::runtime_error(path + " cannot be read as a PNG or JPEG: " + stbi_failure_reason());
  const std::size_t size = std::size_t{4} * layout.width * layout.height;
  const std::vector<Tensor> parts = split(from_pixels(pixels_from(context, {bytes.get(), size}, layout), 4), {3, 1}, 1);
  return upright((parts[0] - 1) * parts[1] + 1, orientation_of(path));
}

void save_sheet(const GLTexture& sheet, std::vector<Label> labels, const std::string& path) {
  constexpr int kScale = 2;
  struct Vertex {
    float x, y, z;
    std::uint32_t colour;
  };
  std::vector<std::uint8_t> pixels = Tensor::from_texture(sheet).read<std::uint8_t>();
  std::vector<std::array<Vertex, 4>> strokes(1000);
  for (Label& label : labels) {
    const int count = stb_easy_font_print(0, 0, label.text.data(), nullptr, strokes.data(),
                                          static_cast<int>(strokes.size() * sizeof strokes[0]));
    for (const std::array<Vertex, 4>& stroke : std::span(strokes).first(count)) {
      const auto place = [](float position, int origin, int end) {
        return std::min(origin + static_cast<int>(position) * kScale, end);
      };
      const int left = place(stroke[0].x, label.x, sheet.width());
      const int right = place(stroke[2].x, label.x, sheet.width());
      for (std::ptrdiff_t y = place(stroke[0].y, label.y, sheet.height());
           y < place(stroke[2].y, label.y, sheet.height()); ++y) {
        std::fill_n(pixels.begin() + (y * sheet.width() + left) * 4, (right - left) * 4, 255);
      }
    }
  }
  if (!stbi_write_png(path.c_str(), sheet.width(), sheet.height(), 4, pixels.data(), 0))
    throw std::runtime_error(path + " cannot be written");
}

}  // namespace demo
