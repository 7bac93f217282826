#include "model/segments.h"

#include "graph/fold.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

using runtime::Access;

class RunningWalk final : public SegmentWalk {
 public:
  RunningWalk(SegmentCache& cache, const Network& network, GLContext& context, const PlanOptions& options)
      : SegmentWalk(cache, network, Access::device(context)), context_(context), options_(options) {}

  Tensor as_data(const Tensor& x) override {
    return is_constant(x) ? Tensor::from(context_, x.shape(), graph::fold(Access::node(x))->span()) : x;
  }

 private:
  SegmentRun compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) override {
    const auto plan = std::make_shared<Plan>(gltensor::compile(inputs, outputs, options_));
    return [plan](const std::vector<Tensor>& given) { return plan->run(given); };
  }

  GLContext& context_;
  const PlanOptions& options_;
};

}  // namespace

std::vector<Tensor> Segments::run(GLContext& context, const Network& network, const LayerSet& in_fp32,
                                  const std::vector<Tensor>& inputs) {
  RunningWalk walk(cache_, network, context, options_);
  std::vector<Tensor> outputs;
  for (const Item& output : walk.go_through(network, {inputs.begin(), inputs.end()}, in_fp32)) {
    check_output(network.outputs[outputs.size()], output);
    const std::optional<Rows>& rows = output.rows;
    outputs.push_back(rows ? Access::tensor(runtime::without_padding(Access::node(output.tensor), rows->axis,
                                                                     known_integer(rows->count)))
                           : output.tensor);
  }
  return outputs;
}

}  // namespace gltensor::model
