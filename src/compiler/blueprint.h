// All that it takes to run a graph on one kind of device, as plain data. Its parts refer to each other by index.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/kernel.h"
#include "compiler/launch.h"

namespace gltensor::compiler {

/// What a plan knows of a tensor that it takes or gives.
struct Port {
  Shape shape;
  DataType type = DataType::float32;
};

/// A texture's texels, row by row, or a uniform buffer's contents, as a saved plan has them.
struct Packed {
  explicit Packed(std::string_view bytes, std::shared_ptr<const void> owner = nullptr)
      : bytes(bytes), owner(std::move(owner)) {}

  std::string_view bytes;
  std::shared_ptr<const void> owner;  ///< Null if they are of use only while the plan is being loaded.
  graph::Memo<runtime::Upload> uploads;
};
using PackedPtr = std::shared_ptr<const Packed>;

struct Blueprint {
  // What a texture holds.

  /// Intermediates, one after another.
  struct Scratch {};
  /// An input, which each run supplies.
  struct Input {};
  /// An output, for which each run has a texture of its own. Intermediates may be its aliases until it is written.
  struct Output {};
  struct Uploaded {
    graph::ValuesPtr values;
    Layout layout;
  };
  /// A tensor that is on the GPU already. Its storage here is a guess.
  struct Borrowed {
    std::shared_ptr<const runtime::Resident> resident;
  };
  /// An output of the prelude.
  struct Precomputed {
    std::size_t output;
  };

  struct Texture {
    StorageType storage = StorageType::FP32;
    Extent extent;
    std::variant<Scratch, Input, Output, Uploaded, Borrowed, Precomputed, PackedPtr> contents;

    [[nodiscard]] std::size_t bytes() const { return extent.texels() * storage_of(storage).texel_bytes(); }
  };

  /// A tensor in the corner of a texture, or where its layout says.
  struct StoredTensor {
    Layout layout;
    DataType type = DataType::float32;
    std::size_t texture = 0;
    bool holds_words = false;  ///< An output whose pairs of int32 are the int64 that was asked for.
  };

  /// Weights in a uniform buffer: some values and their packing, or else the result of that.
  struct Block {
    graph::ValuesPtr values{};
    std::optional<WeightBlock> packing{};
    PackedPtr packed{};

    [[nodiscard]] std::size_t bytes() const { return packing ? packing->bytes() : packed->bytes.size(); }
  };

  /// The draws that store one tensor.
  struct Pass {
    std::vector<std::size_t> sources{};  ///< Tensors, in the order of the shader's inputs.
    std::size_t output = 0;
    std::optional<std::size_t> block{};
    std::size_t shader = 0;
    std::shared_ptr<const runtime::FilterCall> filter{};  ///< A user's, in the shader's place.
    std::vector<unsigned> constants{};
    std::vector<Launch> launches{};
    bool follows_barrier = false;  ///< Earlier passes may still be using its arena.
    double time = 0;               ///< An estimate, in microseconds.

    // For reports and the tuner.
    std::string name{};
    std::vector<std::string> layers{};
    std::string signature{};
    std::string variant{};  ///< Empty if it has no loop.
    bool long_steps = false;
    std::int64_t steps = 0;
    double operations = 0;
    graph::Stop stop = graph::Stop::output;

    /// In multiply-adds.
    [[nodiscard]] std::int64_t work() const;
  };

  std::vector<KernelCode> shaders;  ///< All different.
  std::vector<Texture> textures;
  std::vector<StoredTensor> tensors;
  std::vector<Block> blocks;
  std::vector<Pass> passes;
  std::vector<std::optional<std::size_t>> inputs;  ///< Tensors. Nothing for one that no pass reads.
  std::vector<std::size_t> outputs;                ///< Tensors.
  /// The work that does not vary from run to run, if there is any. It runs once, beforehand.
  std::shared_ptr<const Blueprint> prelude;

  [[nodiscard]] const Texture& texture_of(std::size_t tensor) const { return textures[tensors[tensor].texture]; }
  /// Its textures and blocks, with one set of inputs and outputs.
  [[nodiscard]] std::size_t gpu_bytes() const;
};

}  // namespace gltensor::compiler
