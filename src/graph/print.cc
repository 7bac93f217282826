#include "graph/print.h"

#include "core/format.h"

namespace gltensor::graph {
namespace {

constexpr std::size_t kLongestInline = 60;

std::string_view symbol_of(Op op) {
  switch (op) {
    case Op::add: return "+";
    case Op::subtract: return "-";
    case Op::multiply: return "*";
    case Op::divide:
    case Op::quotient: return "/";
    case Op::remainder: return "%";
    case Op::less: return "<";
    case Op::less_equal: return "<=";
    case Op::equal: return "==";
    case Op::logical_and: return "&&";
    case Op::logical_or: return "||";
    default: return "";
  }
}

std::string print_literal(const Term& term) {
  if (term.kind == Kind::boolean) return term.value ? "true" : "false";
  return term.kind == Kind::floating ? text("{}", as_float(term.value)) : text("{}", term.value);
}

std::string print_sum(const Term& term, const std::vector<std::string>& operands) {
  std::string sum;
  const auto add = [&](std::int64_t factor, const std::string& magnitude) {
    if (!sum.empty()) sum += factor < 0 ? " - " : " + ";
    sum += (sum.empty() && factor < 0 ? "-" : "") + magnitude;
  };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::int64_t size = std::abs(term.factors[i]);
    add(term.factors[i], size == 1 ? operands[i] : text("{} * {}", size, operands[i]));
  }
  if (term.value != 0) add(term.value, text("{}", std::abs(term.value)));
  return sum;
}

bool is_infix(Op op) { return op == Op::linear || !symbol_of(op).empty(); }

/// Any term but a load.
std::string print_term(const Term& term, const std::vector<std::string>& operands) {
  switch (term.op) {
    case Op::literal:
    case Op::parameter: return print_literal(term);
    case Op::variable:
      return term.value < Reduce::kFirstLoopVariable ? text("i{}", term.value)
                                                     : text("k{}", term.value - Reduce::kFirstLoopVariable);
    case Op::accumulator: return term.value == 0 ? "total" : text("total{}", term.value);
    case Op::linear: return print_sum(term, operands);
    case Op::quotient:
    case Op::remainder: return text("{} {} {}", operands[0], symbol_of(term.op), term.value);
    default: break;
  }
  return is_infix(term.op) ? join(operands, text(" {} ", symbol_of(term.op))) : text("{}({})", term.op, join(operands));
}

std::string loop_lead(const Combiner& combine, const Sizes& extents, int member = 0) {
  std::vector<std::string> bounds;
  for (const std::int64_t extent : extents) bounds.push_back(text("k{} < {}", bounds.size(), extent));
  return text("total{} = {} over {} of", member == 0 ? "" : text("{}", member), combine.name(), join(bounds));
}

}  // namespace

std::string_view to_string(Stop stop) {
  switch (stop) {
    case Stop::output: break;
    case Stop::is_filter: return "it is a user's filter";
    case Stop::read_by_filter: return "a user's filter reads it";
    case Stop::fusion_off: return "fusion is off";
    case Stop::compared: return "its readers must all see the very same values";
    case Stop::too_many_sources: return "a reader would have more textures than it may";
    case Stop::too_long: return "a reader's shader would grow too long";
    case Stop::too_costly: return "computing it again at each load would cost more than storing it";
    case Stop::several_readers: return "it ends a reduction, and several passes read it";
    case Stop::reader_has_loop: return "it ends a reduction, and its reader has one too";
    case Stop::read_repeatedly: return "it ends a reduction, and its reader loads elements more than once";
    case Stop::loses_blocking:
      return "it ends a reduction, whose neighbours share loads, and its reader would part them";
  }
  return "it is an output";
}

std::string Printer::name_of(const NodePtr& node) {
  return text("%{}", numbers_.try_emplace(node, numbers_.size()).first->second);
}

std::string Printer::heading(const NodePtr& node, std::string_view name, const std::vector<std::string>& layers) {
  return text("{}: {} {}, {}{}\n", name_of(node), node->type, node->shape, name,
              layers.empty() ? "" : ", of " + join(layers));
}

std::string Printer::print_formula(const Formula& formula, TermId root, const std::vector<NodePtr>& sources,
                                   std::string_view lead) {
  const std::vector<TermId> order = formula.reachable({root});
  std::vector<int> uses(formula.terms.size());
  for (const TermId id : order) {
    for (const TermId operand : formula[id].operands) ++uses[operand];
  }
  std::vector<std::string> texts(formula.terms.size());
  std::vector<bool> is_named(formula.terms.size());
  std::string lines;
  for (const TermId id : order) {
    const Term& term = formula[id];
    std::vector<std::string> operands;
    for (const TermId operand : term.operands) {
      const bool needs_brackets = is_infix(term.op) && is_infix(formula[operand].op) && !is_named[operand];
      operands.push_back(needs_brackets ? text("({})", texts[operand]) : texts[operand]);
    }
    texts[id] =
        term.op == Op::load ? text("{}[{}]", name_of(sources[term.value]), join(operands)) : print_term(term, operands);
    is_named[id] = id != root && !operands.empty() && (uses[id] > 1 || texts[id].size() > kLongestInline);
    if (!is_named[id]) continue;
    lines += text("  t{} = {}\n", id, texts[id]);
    texts[id] = text("t{}", id);
  }
  return lines + text("  {} {}\n", lead, texts[root]);
}

std::string Printer::print_node(const NodePtr& node) {
  if (node->is_constant()) return heading(node, "constant", {});
  std::string lines =
      heading(node, node->name, node->layer ? std::vector{node->layer->label} : std::vector<std::string>());
  if (const Map* map = node->as<Map>()) lines += print_formula(map->formula, map->result, node->inputs, "result =");
  if (const auto* reduce = node->as<Reduce>()) {
    lines += print_formula(reduce->formula, reduce->body, node->inputs, loop_lead(reduce->combine, reduce->loops));
    if (reduce->shortcut)
      lines += print_formula(reduce->formula, reduce->shortcut->value, node->inputs, "or, if finite,");
  }
  return lines;
}

std::string Printer::print_graph(const std::vector<NodePtr>& outputs) {
  const auto inputs_of = [](const Node& node) { return node.is_constant() ? std::vector<NodePtr>() : node.inputs; };
  std::string lines;
  for (const NodePtr& node : sorted(outputs, inputs_of)) lines += print_node(node);
  return lines;
}

std::string Printer::print_stage(const Stage& stage) {
  std::string lines = heading(stage.output, stage.name(), stage.layers());
  if (const std::optional<Stage::Loop>& loop = stage.loop) {
    if (loop->needed) lines += print_formula(stage.formula, *loop->needed, stage.sources, "the loop runs only if");
    for (int i = 0; i < count_of(loop->bodies); ++i)
      lines += print_formula(stage.formula, loop->bodies[i], stage.sources, loop_lead(loop->combine, loop->extents, i));
  }
  if (!stage.output->as<UserFilter>()) lines += print_formula(stage.formula, stage.result, stage.sources, "result =");
  return lines + text("  stored, as {}\n", stage.stop);
}

}  // namespace gltensor::graph
