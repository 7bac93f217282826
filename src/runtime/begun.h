#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/access.h"
#include "runtime/script_run.h"
#include "runtime/transfer.h"

namespace gltensor::runtime {

/// A run in progress: of the only segment, or of the script.
struct Begun {
  std::optional<SegmentPlan::Run> segment{};
  std::unique_ptr<ScriptRun> script{};
  std::vector<TexturePtr> pictures{};  ///< For the outputs that have to be copied into them.
  std::shared_ptr<const void> claim{};

  bool advance(std::int64_t work, const Executable::PassRunner& runner = {}, const ScriptRun::Listener& listener = {}) {
    return segment ? segment->advance(work, runner) : script->advance(work, runner, listener);
  }

  /// Once it is done.
  [[nodiscard]] std::vector<Tensor> deliver(std::size_t outputs) const {
    std::vector<Tensor> results;
    results.reserve(outputs);
    for (std::size_t i = 0; i < outputs; ++i) {
      const graph::NodePtr node = segment ? segment->output(i) : script->output(i);
      if (i < pictures.size() && pictures[i]) {
        check_destination({node->shape, node->type}, nullptr, *pictures[i]);
        write_picture(pictures[i], node);
      }
      results.push_back(Access::tensor(node));
    }
    return results;
  }
};

}  // namespace gltensor::runtime
