// Small tensors side by side in one texture, which passes then draw to and read from at once.
//
// A change of framebuffer costs more than a small pass does. With a texture barrier in its place, passes follow each
// other in half the time, and those that do not depend on each other run together.
#pragma once

#include <optional>
#include <vector>

#include "core/storage.h"
#include "gltensor/core/rect.h"

namespace gltensor::compiler {

/// A texture for each storage, in which rectangles are let and given back. A rectangle takes all its layers.
class Arena {
 public:
  Arena(StorageType storage, int most_side) : storage_(storage), most_side_(most_side) {}

  [[nodiscard]] StorageType storage() const { return storage_; }
  [[nodiscard]] const Extent& extent() const { return extent_; }

  /// A place that is free from level `first` to `last`, or nothing if the texture would grow too large.
  /// Levels come in order of `first`.
  std::optional<Rect> let(const Extent& wanted, std::size_t first, std::size_t last);

 private:
  struct Tenancy {
    Rect place;
    std::size_t last;
  };

  StorageType storage_;
  int most_side_;
  Extent extent_{1, 1, 2};  // an array, so that all its tensors are read alike
  std::vector<Tenancy> tenancies_;
};

}  // namespace gltensor::compiler
