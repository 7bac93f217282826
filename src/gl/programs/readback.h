// Texels on their way to the host. A texture that cannot be attached is first drawn into one that can.
#pragma once

#include <functional>

#include "gl/resources/fence.h"
#include "gl/resources/transfer.h"

namespace gltensor::gl {

using TexelReader = std::function<void(const ConstTexelView&)>;

/// A pixel buffer lets a read overlap other work. Mapping one is wasted on a small read that is waited for.
enum class Route { pixel_buffer, direct };

/// A read in flight, of the corner `extent` of a texture.
class Readback {
 public:
  /// A direct one waits for the GPU here.
  Readback(Texture& texture, Extent extent, Route route = Route::pixel_buffer);

  /// Starts the GPU on the read, so that `ready` can become true with nobody waiting.
  void submit() { fence_.emplace(device()); }
  [[nodiscard]] bool ready() const { return fence_->ready(); }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] DataType type() const { return view_.type; }
  void collect(const TexelReader& reader) const;

 private:
  void read_layers(Texture& texture, Route route);
  void narrow(const void* wide, std::byte* texels) const;
  [[nodiscard]] std::size_t texels() const { return static_cast<std::size_t>(view_.stride) * view_.height; }

  std::shared_ptr<Device> device_;
  Extent extent_;
  ConstTexelView view_;
  std::size_t read_texel_bytes_ = 0;
  bool read_as_floats_ = false;
  PixelBuffers::Lease buffer_;
  std::vector<std::byte> direct_;  // in its place
  std::optional<Fence> fence_;
};

}  // namespace gltensor::gl
