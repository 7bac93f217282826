#pragma once

#include <cstddef>
#include <vector>

#include "core/storage.h"

namespace gltensor::compiler {

/// A tensor that one pass writes and later ones read.
struct Lifetime {
  StorageType storage;
  Extent extent;
  std::size_t first_pass;
  std::size_t last_pass;
  bool exact = false;  ///< A user's filter can see the texture's size, so it must be the tensor's own.
  bool alone = false;  ///< No earlier tensor may have used its texture.
};

struct MemoryPlan {
  struct Texture {
    StorageType storage;
    Extent extent;
    bool exact;
  };
  std::vector<Texture> textures;
  std::vector<std::size_t> texture_of;  ///< For each lifetime.
};

/// Lets tensors that are never alive together share a texture, each in its corner. They come in order of first pass.
MemoryPlan plan_memory(const std::vector<Lifetime>& lifetimes);

}  // namespace gltensor::compiler
