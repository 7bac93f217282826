// Lookup tables: of exact entries, and of curves and colours between which pictures are interpolated.
// Each operator throws `type_mismatch`, `shape_mismatch` or `invalid_argument` at the call.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "gltensor/gl/lut.h"
#include "gltensor/runtime/arguments.h"

namespace gltensor {

/// What a value outside the table gives. With neither of these it is the nearest entry.
struct LookupOptions {
  std::optional<Operand> fill{};  ///< A number, or a tensor of one element.
  Tensor keep{};                  ///< A destination with the result's shape and type, whose element is kept.
};

/// `table[x + index_offset]` for integers `x`, in the table's type. It reads the table as `Tensor::from_lut` does.
Tensor lookup(const Tensor& x, const GLLut& table, const LookupOptions& options = {});
/// The same with a list of any type, which may be a plan's input. The offset is half its length if it is int16.
Tensor lookup(const Tensor& x, const Tensor& table, const LookupOptions& options = {});

/// The red, green and blue at the two ends of a table. What lies beyond them takes the end's value.
struct ColorDomain {
  std::array<float, 3> low{0, 0, 0};
  std::array<float, 3> high{1, 1, 1};
};

// These take an image [N, C, H, W]. A table has floats, or uint8 for 0 to 1.

/// Interpolates linearly in evenly spaced `curves`: [points] for every channel, or [points, K] for the first K.
/// Channels after the third have the domain 0 to 1.
Tensor apply_curves(const Tensor& image, const Tensor& curves, const ColorDomain& domain = {});
/// Interpolates RGB or RGBA trilinearly in `table`, which is [blue, green, red, 3]. Alpha is kept.
Tensor apply_color_table(const Tensor& image, const Tensor& table, const ColorDomain& domain = {});

/// What a .cube file holds, as constants: curves, a colour table, or curves that lead into a colour table.
struct ColorGrade {
  std::string title;
  Tensor curves;
  ColorDomain curves_domain;
  Tensor table;
  ColorDomain table_domain;
};

/// Throws `bad_file` or `limit_exceeded`, with the number of the line.
[[nodiscard]] ColorGrade parse_cube(std::string_view text);
[[nodiscard]] ColorGrade load_cube(const std::filesystem::path& file);
Tensor apply_grade(const Tensor& image, const ColorGrade& grade);

}  // namespace gltensor
