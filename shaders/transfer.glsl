// Copies a tensor, or a box of it, from one layout to another. Each lane finds its element's place in row-major order,
// and from that its texel. So a reshape makes no difference.

// For each layout: the tiles across and down a page, and its planes; a tile's width, its height and its used columns.
const uvec3 kFromPage = uvec3($(FROM_PAGE));
const uvec3 kFromTile = uvec3($(FROM_TILE));
const uvec3 kToPage = uvec3($(TO_PAGE));
const uvec3 kToTile = uvec3($(TO_TILE));

$(SCALAR) element_at(uint index) {
  uint tile = $(TILE);
  uint cell = $(CELL);
  uint row = tile / kFromPage.x;
  ivec3 at = ivec3(tile % kFromPage.x * kFromTile.x + cell % kFromTile.z,
                   row % kFromPage.y * kFromTile.y + cell / kFromTile.z, row / kFromPage.y * kFromPage.z + $(PLANE));
  $(VECTOR) texel = LOAD_0(at.$(AXES));
  uint lane = $(LANE);
  return lane < 2u ? (lane == 0u ? texel.x : texel.y) : (lane == 2u ? texel.z : texel.w);
}

$(SCALAR) value_at(uint plane, uint lane) {
  uvec2 texel = uvec2(gl_FragCoord.xy);
  uint tile = (uint(page) * kToPage.y + texel.y / kToTile.y) * kToPage.x + texel.x / kToTile.x;
  uint cell = texel.y % kToTile.y * kToTile.z + texel.x % kToTile.x;
  // The constant is the place of the box's first element.
  uint index = constants[0].x + $(INDEX);
#if $(WIDENS)
  // An int64 that has one word here gets its sign as the other.
  return element_at(index >> 1) >> (index & 1u) * 31u;
#else
  return element_at(index);
#endif
}

$(VECTOR) texel_at(uint plane) {
  return $(VECTOR)(value_at(plane, 0u), value_at(plane, 1u), value_at(plane, 2u), value_at(plane, 3u));
}

void compute() {
  $(RESULTS)
}
