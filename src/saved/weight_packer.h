#pragma once

#include <map>

#include "compiler/segment.h"

namespace gltensor::saved {

/// Turns the weights of segments into the bytes that the GPU takes. Those that several have are packed once.
class WeightPacker {
 public:
  /// Throws `unsupported` for a user's filter or a tensor on the GPU, which a file cannot hold.
  void pack(compiler::Segment& segment);

 private:
  struct Known {
    std::vector<std::tuple<compiler::Layout, StorageType, compiler::PackedPtr>> textures;
    std::vector<std::pair<compiler::WeightBlock, compiler::PackedPtr>> blocks;
  };

  void pack(compiler::Blueprint& blueprint);
  compiler::PackedPtr texels_of(const compiler::Blueprint::Uploaded& contents, StorageType storage);
  compiler::PackedPtr block_of(const graph::ValuesPtr& values, const compiler::WeightBlock& packing);

  std::map<graph::ValuesPtr, Known> known_;
};

}  // namespace gltensor::saved
