// A blueprint on a device, with the means to give it any tensors as its inputs. It needs the context current.
#pragma once

#include "runtime/evaluator.h"
#include "runtime/executable.h"

namespace gltensor::runtime {

class WholePlan {
 public:
  /// `tuning` is for the inputs that have to be computed.
  WholePlan(gl::Device& device, const compiler::Blueprint& blueprint, compiler::Tuning tuning);

  [[nodiscard]] const Executable& executable() const { return executable_; }
  /// With `boxes`, it takes just that part of each input.
  Executable::Run start(const std::vector<graph::NodePtr>& inputs, const std::vector<graph::Box>& boxes,
                        const std::vector<TexturePtr>& destinations = {});

 private:
  /// The input's own texture if it lies as the plan wants it, and otherwise a copy.
  TexturePtr texture_for(std::size_t input, const graph::NodePtr& given, const graph::Box* box);

  gl::Device& device_;
  Executable executable_;
  compiler::Tuning tuning_;
  std::vector<std::weak_ptr<const graph::Values>> staged_;  // what each input's staging texture holds
};

}  // namespace gltensor::runtime
