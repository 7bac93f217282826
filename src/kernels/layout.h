// Where a tensor's elements lie in a texture.
#pragma once

#include <optional>

#include "gl/texture.h"
#include "graph/expr.h"
#include "graph/node.h"

namespace gltensor::kernels {

constexpr int kLanes = 4;

/// Four neighbours along `lane_axis` share a texel, and `planes` neighbouring texels along `plane_axis` lie in
/// successive layers, so that one fragment can write them all. Together they are a cell.
///
/// Cells make up tiles, which fill pages `across` by `down`; each page takes `planes` layers. In an atlas, a tile is
/// the height and width of an [N, C, H, W] image, and tiles go by channel and then by image. Otherwise a tile is one
/// cell, and they go in row-major order. Unused lanes, planes and tiles may hold anything.
struct Layout {
  Shape shape;
  int lane_axis = -1;  ///< -1 for a scalar.
  int plane_axis = -1;
  int planes = 1;
  bool is_atlas = false;
  int across = 1;
  int down = 1;
  int pages = 1;

  struct Address {
    graph::Expr x;
    graph::Expr y;
    graph::Expr layer;
    graph::Expr lane;
  };

  bool operator==(const Layout&) const = default;

  [[nodiscard]] int tile_width() const { return is_atlas ? static_cast<int>(shape[3]) : 1; }
  [[nodiscard]] int tile_height() const { return is_atlas ? static_cast<int>(shape[2]) : 1; }
  [[nodiscard]] gl::Extent extent() const { return {across * tile_width(), down * tile_height(), pages * planes}; }
  /// The elements of one cell along an axis.
  [[nodiscard]] std::int64_t cell_size(int axis) const;
  /// The axes along which tiles follow each other, outermost first, and the number of cells along each.
  [[nodiscard]] std::vector<int> tile_axes() const;
  [[nodiscard]] graph::Sizes tile_counts() const;
  [[nodiscard]] std::int64_t tiles() const;

  /// Where an element is. Coordinates out of range give some address inside the texture.
  [[nodiscard]] Address address(graph::Builder& builder, const graph::Exprs& at) const;
  /// The cell at a texel of a page, as a coordinate for each axis. An unused tile's are out of range.
  [[nodiscard]] graph::Exprs cell_at(graph::Expr x, graph::Expr y, graph::Expr page) const;
  /// The coordinates of one element of a cell.
  [[nodiscard]] graph::Exprs element_of(graph::Exprs cell, int plane, int lane) const;
};

/// Whether a shape is [height, width, at most 4] and fits a plain texture. Such a tensor is always laid out as the
/// picture that it looks like, which is what lets users' textures and filters take part in a graph.
bool is_picture(const Shape& shape, const Capabilities& capabilities);
/// The layout of a picture, or with a fourth axis in front, of one picture in each layer.
Layout picture_layout(const Shape& shape);

/// A layout with lanes along `blocking.lanes` (by default the last axis longer than 1), and `planes` along
/// `blocking.planes` if they fit. Throws `limit_exceeded` if no texture can hold the tensor.
Layout choose_layout(const Shape& shape, const Capabilities& capabilities, graph::Blocking blocking = {},
                     int planes = 1);
/// An atlas with planes along the channels, if the image fits one.
std::optional<Layout> atlas_layout(const Shape& shape, const Capabilities& capabilities, int planes);

/// The texture type that holds a tensor. 8-bit types are stored as normalised bytes, and int64 in 32 bits.
GLTexture::Type storage_for(const Shape& shape, DataType type, bool as_half, const Capabilities& capabilities);

}  // namespace gltensor::kernels
