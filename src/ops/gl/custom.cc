#include "gltensor/runtime/custom.h"

#include <algorithm>
#include <set>

#include "compiler/kernel_library.h"
#include "gl/public/access.h"
#include "ops/support.h"
#include "runtime/kernel_cache.h"
#include "runtime/pass.h"
#include "shaders.h"

namespace gltensor {
namespace {

using namespace ops;

constexpr std::size_t kMostOperands = 8;

/// The expression's tokens on one line. It cannot end the function that it will stand in, nor hold a directive.
std::string sanitized(const Call& op, std::string_view expression) {
  std::set<std::string> no_tags;
  std::vector<std::string> words;
  int depth = 0;
  for (const gl::glsl::Token& token : blame(op.name(), [&] { return gl::glsl::tokenize(expression, {}, no_tags); })) {
    depth += token == "(" ? 1 : (token == ")" ? -1 : 0);
    if (depth < 0 || token == ";" || token == "{" || token == "}" || token == "#" || token == "\\" || token == "$") {
      op.fail(ErrorCode::bad_shader, "\"{}\" cannot stand there in an expression: {}", token.text, expression);
    }
    words.push_back(token.text);
  }
  return join(words, " ");
}

bool is_identifier(const std::string& name) {
  const auto is_word = [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::all_of(name.begin(), name.end(), is_word);
}

/// Compiles the function alone, so that a mistake is reported at the call and in the user's own terms.
void check_function(const Call& op, gl::Device& device, const std::string& function, std::string_view expression) {
  const gl::Current current(device);
  const auto filter = device.service<runtime::KernelCache>().get(
      compiler::with_library({filled_in(shaders::kExpressionCheck, {{"FUNCTION", function}})}));
  blame(text("{} \"{}\"", op.name(), expression), [&] { filter->compile_default(); });
}

void check_picture(const Call& op, const char* role, const Shape& shape, DataType type,
                   const Capabilities& capabilities) {
  if (shape.rank() != 3 || shape[2] > compiler::kLanes || shape.elements() == 0) {
    op.fail(ErrorCode::shape_mismatch, "{} is {}, but must be [height, width, 1 to 4]", role, shape);
  }
  if (!compiler::is_picture(shape, capabilities)) {
    op.fail(ErrorCode::limit_exceeded, "{} is {}; this device's limit is {} a side", role, shape,
            capabilities.max_texture_size);
  }
  if (!is_floating(type) && type != DataType::uint8 && type != DataType::int32) {
    op.fail(ErrorCode::type_mismatch, "{} is {} {}, but must be floats, uint8 or int32", role, shape, type);
  }
}

}  // namespace

Tensor glsl_expression(std::string_view expression, const std::vector<NamedTensor>& operands) {
  const Call op("glsl_expression");
  if (operands.size() > kMostOperands) {
    op.fail(ErrorCode::limit_exceeded, "{} operands were given; the limit is {}", operands.size(), kMostOperands);
  }
  std::vector<NodePtr> nodes;
  std::vector<std::string> parameters;
  gl::Device* device = nullptr;
  for (const NamedTensor& operand : operands) {
    if (!is_identifier(operand.name))
      op.fail(ErrorCode::invalid_argument, "\"{}\" is not a name in GLSL", operand.name);
    parameters.push_back("float " + operand.name);
    nodes.push_back(op.node(operand.tensor, Accepts::floats));
    op.require_same_type(nodes.front(), nodes.back());
    if (!device) device = nodes.back()->device.get();
  }
  const bool any_empty =
      std::any_of(nodes.begin(), nodes.end(), [](const NodePtr& node) { return node->shape.elements() == 0; });
  if (!device && !any_empty)
    op.fail(ErrorCode::invalid_argument, "GLSL runs only on a GPU, so one operand must belong to a context");
  const std::string function = text("({}) {{ return ({}); }}", join(parameters), sanitized(op, expression));
  if (device) check_function(op, *device, function, expression);
  return op.elementwise(nodes, nodes[0]->type,
                        [&](const Exprs& values) { return values[0].builder->glsl(function, values); });
}

std::vector<Tensor> apply_filter(const GLFilter& filter, const std::vector<NamedTensor>& inputs,
                                 const ApplyFilterOptions& options) {
  const auto call = std::make_shared<runtime::FilterCall>(
      runtime::FilterCall{gl::Access::filter(filter), {}, {options.filter, options.wrap}});
  gl::Device& device = call->filter->device();
  const std::string subject = text("filter \"{}\"", filter.name());
  const Call op(subject);

  std::vector<NodePtr> nodes;
  for (const NamedTensor& input : inputs) {
    const NodePtr& node = nodes.emplace_back(op.node(input.tensor));
    check_picture(op, text("input \"{}\"", input.name).c_str(), node->shape, node->type, device.capabilities());
    if (node->device && node->device.get() != &device)
      op.fail(ErrorCode::wrong_context, "input \"{}\" belongs to another context", input.name);
    const std::size_t slot = blame(subject, [&] { return call->filter->slot(input.name); });
    if (std::count(call->slots.begin(), call->slots.end(), slot) > 0)
      op.fail(ErrorCode::invalid_argument, "input \"{}\" was given twice", input.name);
    call->slots.push_back(slot);
  }
  const std::vector<gl::FilterSource::Slot>& slots = call->filter->source().slots();
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].used && std::count(call->slots.begin(), call->slots.end(), slot) == 0) {
      op.fail(ErrorCode::unbound, "the shader reads input \"{}\", but no tensor was given for it", slots[slot].name);
    }
  }
  if (const int declared = call->filter->source().count_outputs(); options.outputs < 1 || options.outputs > declared) {
    op.fail(ErrorCode::invalid_argument, "outputs is {}; it must be from 1 to the {} that the shader has",
            options.outputs, declared);
  }
  if (!options.size && nodes.empty()) op.fail(ErrorCode::invalid_argument, "with no inputs, the size must be given");
  Sizes sizes = options.size ? Sizes{options.size->height, options.size->width, 0} : sizes_of(nodes[0]->shape);
  sizes[2] = options.channels;
  const Shape shape = op.shape(sizes);
  check_picture(op, "the output", shape, options.type, device.capabilities());

  if (options.outputs > 1) sizes.insert(sizes.begin(), options.outputs);
  const auto node =
      std::make_shared<graph::Node>("filter", op.shape(sizes), options.type, graph::UserFilter{call}, nodes);
  node->move_to(device.shared_from_this());
  if (options.outputs == 1) return {tensor(node)};
  std::vector<Tensor> outputs = split(tensor(node), Sizes(options.outputs, 1));
  for (Tensor& output : outputs) output = reshape(output, shape);
  return outputs;
}

}  // namespace gltensor
