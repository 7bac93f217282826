#pragma once

#include <map>

#include "compiler/compile.h"
#include "graph/box.h"
#include "runtime/texture_pool.h"

namespace gltensor::runtime {

/// The compiler and the interpreter, as the code that runs plans sees them. Each node that is not data points to the
/// one that there is, so a program that records no operator links neither. All but `fold` need the context current.
class Evaluator {
 public:
  /// The values of a constant.
  [[nodiscard]] virtual graph::ValuesPtr fold(const graph::NodePtr& node) const = 0;
  /// Data on the GPU.
  [[nodiscard]] virtual graph::NodePtr compute(const graph::NodePtr& node) const = 0;
  /// Computes the node, or a box of it, as a plan's input. `layout` is that of an int64's words.
  virtual void compute_into(const TexturePtr& texture, const compiler::Layout& layout, const graph::NodePtr& node,
                            const graph::Box* box, const compiler::Tuning& tuning) const = 0;
  /// One tensor on the GPU from pieces that cover it, by their starts.
  [[nodiscard]] virtual graph::NodePtr join(const std::map<graph::Sizes, graph::NodePtr>& pieces) const = 0;

 protected:
  ~Evaluator() = default;
};

/// The values of a constant or of data on the host, whatever reshapes them, or null.
graph::ValuesPtr values_on_host(const graph::NodePtr& node);

}  // namespace gltensor::runtime
