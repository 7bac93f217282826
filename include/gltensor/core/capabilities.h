#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gltensor {

enum class Profile {
  native,   ///< All that the driver offers.
  minimal,  ///< The poorest conformant ES 3.0 device: guaranteed limits, no extensions, integer storage.
  /// A browser's, which has no other: the driver's limits, but ES 3.0 with few extensions, no mapped buffers or program
  /// binaries, and no waiting for a fence.
  webgl,
};

[[nodiscard]] std::string_view to_string(Profile profile) noexcept;

/// What a context can do, after its profile has been applied. The defaults are what ES 3.0 guarantees.
struct Capabilities {
  std::string vendor;
  std::string renderer;
  std::string version;
  Profile profile = Profile::native;
  int es_minor_version = 0;  ///< 0 for ES 3.0, 1 for ES 3.1, and so on.

  int max_texture_size = 2048;
  int max_array_layers = 256;
  int max_inputs = 16;  ///< Textures that one filter can read.
  int max_outputs = 4;  ///< Textures that one filter can write.
  int max_uniform_blocks = 12;
  int max_uniform_block_size = 16384;  ///< In bytes.
  int uniform_offset_alignment = 256;  ///< In bytes.
  int max_uniform_vectors = 224;

  bool half_targets = false;     ///< RGBA16F is renderable.
  bool float_targets = false;    ///< RGBA32F is renderable.
  bool float_filtering = false;  ///< The driver interpolates RGBA32F itself.
  bool border_clamp = false;     ///< The driver supplies a zero border itself.
  bool gpu_timers = false;
  bool program_binaries = false;
  bool egl_images = false;
  bool external_textures = false;  ///< Shaders can read `GL_TEXTURE_EXTERNAL_OES`, as cameras give.

  std::vector<std::string> extensions;  ///< Sorted.
  /// RGBA16F loses subnormals or infinities here, as ES 3.0 allows, so plans pack their halves into integers.
  bool lossy_halves = false;
  bool texture_barriers = false;  ///< A draw can read one part of a texture while it writes another.
  bool rounds_halves = false;     ///< A write to RGBA16F was seen to round to the nearest half, so plans need not.

  [[nodiscard]] bool has_extension(std::string_view name) const;
};

}  // namespace gltensor
