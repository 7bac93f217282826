// The one path from a graph to draws. It needs no device.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/blueprint.h"
#include "compiler/variant.h"
#include "gltensor/core/plan_options.h"

namespace gltensor::compiler {

struct Graph {
  std::vector<graph::NodePtr> inputs{};   ///< Placeholders. The blueprint takes an int64 as its `words_of`.
  std::vector<graph::NodePtr> outputs{};  ///< None of them is empty.
  /// Empty, or for each output the layout that it must have, if any.
  std::vector<std::optional<Layout>> layouts{};
  /// Whether it will run many times, so that what does not vary is computed once, beforehand.
  bool repeated = false;
};

/// Everything that decides how a graph is run, and never what it computes.
struct Tuning {
  PlanOptions options{};
  /// The variant for a reduction's signature. Without it, each has the automatic one.
  std::function<const Variant&(const std::string& signature)> variant_of{};
  /// Whether that was measured, and is not just the default.
  std::function<bool(const std::string& signature)> is_measured{};
  /// Gives the bytes that `make` gave for this key before, or else calls it. Without it, all shaders are written anew.
  std::function<std::string(const std::string& key, const std::function<std::string()>& make)> remembered{};
};

/// Tuning in which every reduction has one variant, which must outlive it.
inline Tuning all_with(const Variant& variant, const PlanOptions& options) {
  return {options, [&variant](const std::string& /*signature*/) -> const Variant& { return variant; }};
}

/// Is given the name of each graph pass, and what that has made, as text.
using Listener = std::function<void(std::string_view graph_pass, std::string listing)>;

/// Throws `unbound` for a placeholder that is needed and is no input, and `limit_exceeded`.
Blueprint compile(Graph graph, const Target& target, const Tuning& tuning = {}, const Listener& listener = {});

}  // namespace gltensor::compiler
