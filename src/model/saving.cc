#include "model/saving.h"

#include <algorithm>

#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/indexing.h"
#include "graph/fold.h"
#include "model/loop.h"
#include "model/script_writer.h"
#include "model/segment_walk.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

using runtime::Access;
using Tensors = std::vector<Tensor>;

Tensors tensors_in(Items items) {
  Tensors tensors;
  for (Item& item : items) item.for_each_tensor([&](const Tensor& x) { tensors.push_back(x); });
  return tensors;
}

Items with_tensors(Items items, const Tensors& tensors) {
  auto next = tensors.begin();
  for (Item& item : items) {
    item.forget_origin();
    item.for_each_tensor([&](Tensor& x) { x = *next++; });
  }
  return items;
}

/// The tensors of `items`, which must be made up as `model` is.
Tensors tensors_like(const Items& model, const Items& items) {
  const auto form_of = [](const Item& item) {
    return std::tuple(static_cast<bool>(item.tensor), item.rows ? item.rows->axis : -1,
                      item.sequence ? std::ssize(*item.sequence) : -1, item.many_axes);
  };
  const auto is_alike = [&](const Item& a, const Item& b) { return form_of(a) == form_of(b); };
  if (!std::equal(model.begin(), model.end(), items.begin(), items.end(), is_alike))
    throw Undecided();  // NOLINT(hicpp-exception-baseclass)
  return tensors_in(items);
}

/// Goes through a network as a run would, down every path, and writes what it would do.
class SavingWalk final : public SegmentWalk {
 public:
  SavingWalk(SegmentCache& cache, const Network& network, saved::PlanWriter& plan, ScriptWriter& script)
      : SegmentWalk(cache, network, nullptr), plan_(plan), script_(script) {}

  Tensor as_data(const Tensor& x) override { return is_constant(x) ? script_.in_slot(x) : x; }

  Items branch(const Tensor& condition, const Branch& then, const Branch& otherwise) override {
    if (!varies(condition)) return Scope::branch(condition, then, otherwise);
    Items first;
    const Tensors results = script_.branch(
        condition, [&] { return tensors_in(first = then()); }, [&] { return tensors_like(first, otherwise()); });
    return with_tensors(first, results);
  }

  std::optional<Items> defer(const Loop& loop, std::int64_t round, const Tensor& condition,
                             const Items& state) override {
    if (!(condition && varies(condition)) && !(loop.most && varies(loop.most))) return std::nullopt;
    if (loop.lists_rounds) throw Undecided();  // NOLINT(hicpp-exception-baseclass)
    const auto with_test = [](Tensors tensors, const Tensor& test) {
      tensors.push_back(test ? reshape(cast(test, DataType::boolean), {}) : Tensor::constant({}, {true}));
      return tensors;
    };
    const auto one_round = [&](const Tensor& number, const Tensors& carried) {
      Items next = loop.step(number, with_tensors(state, carried));
      const Tensor test = loop.condition(round + 1, next);
      return with_test(tensors_like(state, next), test);
    };
    const Tensor most = loop.most ? loop.most : Tensor::constant({}, {std::int64_t{INT64_MAX}});
    return with_tensors(state, script_.repeat(round, most, with_test(tensors_in(state), condition), one_round));
  }

 private:
  SegmentRun compile(const Tensors& inputs, const Tensors& outputs) override {
    return [this, outputs, segment = plan_.add_segment(inputs, outputs)](const Tensors& given) {
      return script_.run(segment, given, outputs);
    };
  }

  saved::PlanWriter& plan_;
  ScriptWriter& script_;
};

TensorInfo described(const TensorInfo& declared, const Item& output) {
  TensorInfo info = runtime::fixed_to(declared, output.tensor.shape(), output.tensor.type());
  if (output.rows && info.dimensions) (*info.dimensions)[output.rows->axis] = {};
  return info;
}

}  // namespace

void save_network(saved::PlanWriter& plan, const std::filesystem::path& file, const Network& network,
                  const LayerSet& in_fp32, const Tensors& inputs, const Tensors& settings) {
  ScriptWriter script(plan);
  std::vector<TensorInfo> input_ports;
  std::vector<TensorInfo> output_ports;
  std::map<std::size_t, graph::ValuesPtr> fixed;
  Tensors placeholders;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    input_ports.push_back(runtime::fixed_to(network.inputs[i], inputs[i].shape(), inputs[i].type()));
    placeholders.push_back(script.new_slot(inputs[i].shape(), inputs[i].type()));
    if (settings[i]) fixed[i] = graph::fold(Access::node(settings[i]));
  }
  const std::optional<Recorded> whole = record_whole(network, placeholders, settings, in_fp32);
  if (whole && whole->outputs.size() == network.outputs.size()) {
    plan.add_segment(placeholders, whole->outputs);
    for (const Tensor& output : whole->outputs)
      output_ports.push_back(described(network.outputs[output_ports.size()], output));
    return plan.save(file, std::move(input_ports), std::move(output_ports), fixed);
  }

  SegmentCache cache;
  Items arguments;
  for (std::size_t i = 0; i < inputs.size(); ++i) arguments.emplace_back(settings[i] ? settings[i] : placeholders[i]);
  for (const Item& output : SavingWalk(cache, network, plan, script).go_through(network, arguments, in_fp32)) {
    check_output(network.outputs[output_ports.size()], output);
    output_ports.push_back(described(network.outputs[output_ports.size()], output));
    const Rows rows = output.rows.value_or(Rows{});
    script.add_result(output.tensor, rows.count, rows.axis);
  }
  plan.save(file, std::move(input_ports), std::move(output_ports), fixed, script.take());
}

}  // namespace gltensor::model
