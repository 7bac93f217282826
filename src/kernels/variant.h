// The ways to run a convolution or a matrix product. They differ in speed, and in nothing but rounding otherwise.
#pragma once

#include <array>
#include <string_view>

namespace gltensor::kernels {

struct Variant {
  enum class Weights {
    automatic,  ///< This and all else is chosen from the shapes and the device.
    texture,    ///< The general kernel. Its planes are neighbouring pixels or rows, which share each weight.
    block,      ///< The convolution kernel, with a draw for each bank. Its planes are channels, which share each input.
    one_block,  ///< The same, with one draw for all banks if their weights fit one block.
  };

  /// Tuning caches hold it, so it keeps its meaning.
  std::string_view name = "automatic";
  Weights weights = Weights::automatic;
  int planes = 0;
  bool unrolled = false;  ///< Longer steps in the general kernel's loop.
};

/// What the autotuner tries, the likeliest first, and what the tests compare with a reference.
/// Where a variant cannot run a layer, the automatic choice does.
constexpr std::array<Variant, 14> kVariants{{
    {},
    {"texture 4", Variant::Weights::texture, 4},
    {"block 4", Variant::Weights::block, 4},
    {"texture 8 unrolled", Variant::Weights::texture, 8, true},
    {"texture 4 unrolled", Variant::Weights::texture, 4, true},
    {"block 2", Variant::Weights::block, 2},
    {"texture 2 unrolled", Variant::Weights::texture, 2, true},
    {"texture 1 unrolled", Variant::Weights::texture, 1, true},
    {"block 1", Variant::Weights::block, 1},
    {"block 3", Variant::Weights::block, 3},
    {"one block 4", Variant::Weights::one_block, 4},
    {"one block 2", Variant::Weights::one_block, 2},
    {"texture 2", Variant::Weights::texture, 2},
    {"texture 1", Variant::Weights::texture, 1},
}};

}  // namespace gltensor::kernels
