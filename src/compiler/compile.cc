#include "compiler/compile.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "compiler/compilation.h"
#include "compiler/listings.h"
#include "compiler/quick_forms.h"
#include "core/format.h"
#include "graph/fold.h"
#include "graph/fusion.h"
#include "graph/record.h"
#include "graph/rewrite.h"
#include "graph/wide_integers.h"

namespace gltensor::compiler {
namespace {

using graph::Node;
using graph::NodePtr;

/// Each output needs a texture that a pass of each run writes. One that would have none is copied.
void separate_outputs(Graph& graph) {
  std::unordered_set<const Node*> seen;
  for (NodePtr& output : graph.outputs) {
    const bool is_computed = !is_leaf(*output, graph.repeated) && (output->varies || !graph.repeated);
    if (is_computed && seen.insert(output.get()).second) continue;
    const auto copy = graph::copy_of(output);
    copy->is_gpu_work = true;
    copy->varies = copy->varies || graph.repeated;
    output = copy;
  }
}

/// The values stay with their nodes.
void fold_constants(Compilation& compilation) {
  const auto is_given = [&](const Node& node) { return is_leaf(node, compilation.graph.repeated); };
  const auto inputs_of = [&](const Node& node) { return is_given(node) ? std::vector<NodePtr>() : node.inputs; };
  for (const NodePtr& node : sorted(compilation.graph.outputs, inputs_of)) {
    if (node->is_constant() && is_given(*node)) fold(node);
  }
}

void rewrite_graph(Compilation& compilation) { compilation.graph.outputs = rewrite(compilation.graph.outputs); }

void split_integers(Compilation& compilation) {
  graph::split_wide_integers(compilation.graph.inputs, compilation.graph.outputs);
}

void check_placeholders(const Compilation& compilation) {
  const std::unordered_set<NodePtr> inputs(compilation.graph.inputs.begin(), compilation.graph.inputs.end());
  for (const graph::Stage& stage : compilation.stages) {
    for (const NodePtr& source : stage.sources) {
      if (!source->as<graph::Placeholder>() || inputs.count(source) != 0) continue;
      fail(ErrorCode::unbound, "the result depends on a {} {} placeholder, which {}", source->shape, source->type,
           compilation.graph.repeated ? "is not among the plan's inputs" : "has values only in a plan; see compile()");
    }
  }
}

void fuse_stages(Compilation& compilation) {
  compilation.stages = graph::fuse(compilation.graph.outputs, {.fuse = compilation.tuning.options.fuse,
                                                               .hoist = compilation.graph.repeated,
                                                               .most_sources = compilation.most_sources()});
  check_placeholders(compilation);
}

void simplify_stages(Compilation& compilation) {
  for (graph::Stage& stage : compilation.stages) {
    const Node& output = *stage.output;
    if (!output.as<graph::UserFilter>()) stage = with_quick_forms(stage, compilation.is_halved(output));
  }
}

struct GraphPass {
  std::string_view name;
  void (*run)(Compilation& compilation);
  std::string (*list)(const Compilation& compilation, graph::Printer& printer);
};

// clang-format off
constexpr std::array<GraphPass, 12> kGraphPasses{{
    {"rewrite",           rewrite_graph,     list_graph},       // replaces nodes with cheaper ones
    {"adapt",             adapt_graph,       list_graph},       // gives reductions the form that is fastest here
    {"fold",              fold_constants,    list_graph},       // computes what is made of constants alone, on the CPU
    {"split integers",    split_integers,    list_graph},       // gives two words to each int64 that may need them
    {"fuse",              fuse_stages,       list_stages},      // joins nodes into stages, with no work repeated
    {"choose precisions", choose_precisions, list_precisions},  // finds the tensors that halves would spoil
    {"simplify",          simplify_stages,   list_stages},      // uses the quick forms of operations on numbers
    {"merge",             merge_stages,      list_stages},      // repeats a stage in its readers, if that is faster
    {"lay out",           lay_out,           list_layouts},     // chooses each stage's variant and each tensor's layout
    {"gather",            gather_in_arenas,  list_arenas},      // puts small tensors side by side in one texture
    {"write shaders",     write_shaders,     list_shaders},     // gives each stage its shader and its draws
    {"place",             place,             list_memory},      // gives each tensor a texture, or its weights a block
}};
// clang-format on

}  // namespace

Blueprint compile(Graph graph, const Target& target, const Tuning& tuning, const Listener& listener) {
  separate_outputs(graph);
  const std::vector<NodePtr> wanted = graph.outputs;
  Compilation compilation{std::move(graph), target, tuning};
  graph::Printer printer;
  for (const GraphPass& pass : kGraphPasses) {
    pass.run(compilation);
    if (listener) listener(pass.name, pass.list(compilation, printer));
  }
  Blueprint& blueprint = compilation.blueprint;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Blueprint::StoredTensor& output = blueprint.tensors[blueprint.outputs[i]];
    output.holds_words = output.type != wanted[i]->type;
  }
  return std::move(blueprint);
}

}  // namespace gltensor::compiler
