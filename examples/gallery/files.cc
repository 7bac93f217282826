#include "files.h"

#include <stb_easy_font.h>

#include <algorithm>

#include "cli/photo.h"
#include "core/files.h"
#include "core/format.h"

namespace gallery {

using namespace gltensor;

Tensor load_photo(GLContext& context, const std::string& path) {
  return blame(path, [&] { return cli::decode_photo(context, read_file(path, cli::kLargestInputFile)); });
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
  blame(path, [&] { cli::save_photo(pixels, {sheet.width(), sheet.height(), 4}, path); });
}

}  // namespace gallery
