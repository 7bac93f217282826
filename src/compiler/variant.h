// The ways to run a stage that has a loop. They differ in speed alone.
#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "compiler/cost.h"
#include "compiler/weights.h"
#include "core/target.h"

namespace gltensor::compiler {

struct Variant {
  /// Tuning caches hold it, so it keeps its meaning.
  std::string_view name = "automatic";
  /// Pixels share each weight, and slices each input. With no planes, all is chosen from the shapes and the device.
  CellShape cell{0, 0};
  bool uses_block = false;  ///< For the weights, in place of a texture.
  bool long_steps = true;
};

/// What the autotuner tries, the likeliest first, and what the tests compare with a reference.
constexpr std::array<Variant, 11> kVariants{{
    {},
    {"texture 4x2", {4, 2}},
    {"block 4x2", {4, 2}, true},
    {"texture 8x1", {8, 1}},
    {"texture 4x1", {4, 1}},
    {"block 2x2", {2, 2}, true},
    {"block 4x1", {4, 1}, true},
    {"texture 2x1", {2, 1}},
    {"block 2x1", {2, 1}, true},
    {"texture 2x4", {2, 4}},
    {"texture 4x2 short", {4, 2}, false, false},
}};

/// A variant, as far as one stage on one device can follow it.
struct Method {
  CellShape cell{};
  bool long_steps = false;
  std::optional<WeightBlock> block{};
  std::optional<Layout> output{};  ///< What a block needs.
  bool follows_barrier = false;
  Estimate estimate{};
};

/// What a method costs apart from its time, in microseconds.
using Surcharge = std::function<double(const Method& method)>;

/// The automatic variant is the one with the least estimated time.
Method choose_method(const graph::Stage& stage, const Texels& texels, const Target& target,
                     const Variant& variant = kVariants[0], const Surcharge& surcharge = {});
Estimate estimate_of(const graph::Stage& stage, Texels texels, const Method& method, const Target& target);

}  // namespace gltensor::compiler
