// Where a tensor's elements lie in a texture.
#pragma once

#include <optional>

#include "core/storage.h"
#include "graph/expr.h"
#include "graph/node.h"

namespace gltensor::compiler {

constexpr int kLanes = 4;

/// What one fragment writes. Each pixel of each slice is a plane, which is a layer of the texture.
struct CellShape {
  int pixels = 1;  ///< Neighbours along the plane axis.
  int slices = 1;  ///< Neighbouring texels along the lane axis.

  bool operator==(const CellShape&) const = default;
  [[nodiscard]] int planes() const { return pixels * slices; }
};

/// Whether arithmetic on the places of an atlas's tiles is simplified. Left as it is, it reads alike for all sizes, so
/// that layers can share a program.
enum class Arithmetic { simplified, regular };

/// Where a tensor starts in an arena.
struct Corner {
  int x;
  int y;
  int arena;

  bool operator==(const Corner&) const = default;
};

/// Four neighbours along `lane_axis` share a texel, and the texels of a cell lie in successive layers.
///
/// Cells make up tiles, which fill pages `across` by `down`; each page takes a layer for each plane. In an atlas, a
/// tile is a bank: all the cells with one place along the lane axis, such as one image of some channels. Otherwise a
/// tile is one cell. Both go in row-major order. Unused lanes, planes, cells and tiles may hold anything.
struct Layout {
  Shape shape;
  int lane_axis = -1;  ///< -1 for a scalar.
  int plane_axis = -1;
  CellShape cell{};
  bool is_atlas = false;
  int tile_width = 1;
  int tile_height = 1;
  int across = 1;
  int down = 1;
  int pages = 1;
  int spare_columns = 0;
  int spare_rows = 0;
  std::optional<Corner> corner{};  ///< Without one it starts at (0, 0), in a texture that it has to itself meanwhile.

  struct Address {
    graph::Expr x;
    graph::Expr y;
    graph::Expr layer;
    graph::Expr lane;
  };

  bool operator==(const Layout&) const = default;

  [[nodiscard]] int planes() const { return cell.planes(); }
  /// In an arena a lone plane takes layer 1, since NVIDIA copies a shader's only output, at location 0, to all targets.
  [[nodiscard]] int first_layer() const { return corner && planes() == 1 ? 1 : 0; }
  [[nodiscard]] Extent extent() const { return {across * tile_width, down * tile_height, pages * planes()}; }
  /// Of a tile, those that have cells. No others are drawn.
  [[nodiscard]] int columns() const { return tile_width - spare_columns; }
  [[nodiscard]] int rows() const { return tile_height - spare_rows; }
  /// The elements of one cell along an axis.
  [[nodiscard]] std::int64_t cell_size(int axis) const;
  /// Whether cells along this axis follow each other inside a tile, and not from tile to tile.
  [[nodiscard]] bool is_inner(int axis) const { return is_atlas && axis != lane_axis; }
  /// The number of cells along each inner or outer axis, and 1 for the others.
  [[nodiscard]] graph::Sizes counts(bool inner) const;
  /// The cells, or the tiles, from one cell to the next along each inner or outer axis.
  [[nodiscard]] graph::Sizes strides() const;
  [[nodiscard]] std::int64_t tiles() const;

  /// Where an element is. Coordinates out of range give some address inside the texture.
  [[nodiscard]] Address address(graph::Builder& builder, const graph::Exprs& at, Arithmetic arithmetic) const;
  /// The cell at a texel of a page, as a coordinate for each axis. An unused one repeats a used one.
  [[nodiscard]] graph::Exprs cell_at(graph::Expr x, graph::Expr y, graph::Expr page, Arithmetic arithmetic) const;
  /// The coordinates of one element of a cell.
  [[nodiscard]] graph::Exprs element_of(graph::Exprs at, int plane, int lane) const;
};

/// The last that is longer than 1, or else the first. A scalar has -1.
int last_long_axis(const Shape& shape);

/// Whether a shape is [height, width, at most 4] and fits a plain texture. Such a tensor is always laid out as the
/// picture that it looks like, which is what lets users' textures and filters take part in a graph.
bool is_picture(const Shape& shape, const Capabilities& capabilities);
/// The layout of a picture, or with a fourth axis in front, of one picture in each layer.
Layout picture_layout(const Shape& shape);

/// A layout with lanes along `blocking.lanes` (by default the last axis longer than 1), and with this cell if it fits.
/// Throws `limit_exceeded` if no texture can hold the tensor.
Layout choose_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking = {},
                     CellShape cell = {});
/// An atlas, if the tensor fits one.
std::optional<Layout> atlas_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking,
                                   CellShape cell);
/// An atlas whose tiles, each of which is a draw, straddle as few as may be of the squares that a GPU shades apart.
Layout aligned_to_squares(Layout layout, int side, const Capabilities& capabilities);
/// An atlas with a row for each slice, which suits weights, if the tensor fits one.
std::optional<Layout> row_layout(const Shape& shape, const Capabilities& capabilities, int lane_axis);

/// The texture type that holds a tensor. 8-bit types are stored as normalised bytes, and an int64 that has not been
/// split into words in 32 bits.
StorageType storage_for(const Layout& layout, DataType type, bool as_half, const Capabilities& capabilities);

}  // namespace gltensor::compiler
