#include "kernels/convolution.h"

#include <algorithm>

#include "core/integers.h"
#include "kernels/shader_writer.h"
#include "shaders.h"

namespace gltensor::kernels {
namespace {

using graph::Convolution;
using graph::Expr;

constexpr std::int64_t kVectorBytes = 16;
constexpr std::int64_t kMostPlanes = 4;
constexpr std::int64_t kLongestChunk = 8;
// Each block repeats the step's code. Fewer planes need fewer blocks, so only one plane may go past the first bound.
constexpr std::int64_t kFewBlocks = 4;
constexpr std::int64_t kMostBlocks = 12;
// Larger blocks exist, but are not in the fast memory that makes them worth using.
constexpr std::int64_t kLargestBlock = 65536;
// Below this, a draw for each bank costs more than fetching the weights does.
constexpr std::int64_t kFewestPixels = 512;
// Multiply-adds that take about as long as starting a draw does.
constexpr std::int64_t kSmallDraw = 1 << 20;

std::optional<ConvolutionPlan> plan_with(const graph::Node& node, const Capabilities& capabilities, int planes,
                                         bool draw_per_bank) {
  const Shape& weights = node.inputs[Convolution::kWeights]->shape;
  const std::int64_t groups = node.as<Convolution>()->groups;
  const std::int64_t bank = std::int64_t{planes} * kLanes;
  // Zero weights cannot keep groups apart, since zero times infinity is NaN.
  if (groups > 1 && (weights[1] % kLanes != 0 || weights[0] / groups % bank != 0)) return std::nullopt;
  const std::optional<Layout> output = atlas_layout(node.shape, capabilities, planes);
  if (!output) return std::nullopt;

  ConvolutionPlan plan{.output = *output, .banks = ceil_div(weights[0], bank), .slices = ceil_div(weights[1], kLanes)};
  plan.chunk = kLongestChunk;
  while (plan.slices % plan.chunk != 0) --plan.chunk;
  plan.steps = plan.slices / plan.chunk * weights[2] * weights[3];
  plan.step_vectors = plan.chunk * bank;
  const std::int64_t room =
      std::min<std::int64_t>(capabilities.max_uniform_block_size, kLargestBlock) / kVectorBytes / plan.step_vectors;
  plan.blocks = ceil_div(plan.steps, room);
  if (plan.blocks > (planes == 1 ? kMostBlocks : kFewBlocks)) return std::nullopt;
  plan.steps_per_block = ceil_div(plan.steps, plan.blocks);
  plan.banks_per_draw = plan.banks * plan.steps <= room && !draw_per_bank ? plan.banks : 1;
  plan.block_stride = round_up(plan.block_vectors() * kVectorBytes, capabilities.uniform_offset_alignment);
  return plan;
}

/// The bodies of the shader's `is_inside` and `image_texel`. The latter's unused lanes are zero.
Tags write_image(const graph::Stage& stage, const ConvolutionPlan& plan, ShaderWriter& writer) {
  const graph::Node& node = *stage.convolution->node;
  const Convolution& convolution = *node.as<Convolution>();
  const graph::Window& window = convolution.window;
  const Shape& image = node.inputs[Convolution::kImage]->shape;
  const auto position = [&](const char* name, int axis) {
    const std::int64_t last =
        (node.shape[2 + axis] - 1) * window.stride[axis] + (window.size[axis] - 1) * window.dilation[axis];
    return writer.variable(name, last + 1) - window.before[axis];
  };
  constexpr int kFirst = graph::Stage::kFirstImageVariable;
  ShaderWriter::Bindings at;
  at[kFirst] = writer.variable("batch", image[0]);
  const Expr slice = writer.variable("slice", plan.slices * convolution.groups);
  at[kFirst + 2] = position("y", 0);
  at[kFirst + 3] = position("x", 1);
  const Expr inside = in_range(at[kFirst + 2], image[2]) && in_range(at[kFirst + 3], image[3]);
  std::array<Expr, kLanes> lanes;
  for (int lane = 0; lane < kLanes; ++lane) {
    at[kFirst + 1] = slice * kLanes + lane;
    lanes[lane] = select(at[kFirst + 1] < image[1], writer.lower(stage.convolution->image, at), 0);
  }
  const auto body = [&](const graph::Exprs& needed, const std::string& result) {
    std::string code = text("{} return {};", writer.statements(needed), result);
    writer.leave_function();
    return code;
  };
  return {{"IS_INSIDE", body({inside}, writer.name_of(inside))},
          {"IMAGE_TEXEL", body({lanes.begin(), lanes.end()}, writer.vector_of(lanes))}};
}

}  // namespace

std::string ConvolutionPlan::packing_key() const {
  return text("{} {} {} {} {}", output.planes, banks_per_draw, chunk, steps_per_block, block_stride);
}

std::optional<ConvolutionPlan> plan_convolution(const graph::Node& node, const Capabilities& capabilities,
                                                const gl::DriverTraits& traits, const Variant& variant) {
  if (variant.weights == Variant::Weights::texture || node.shape.rank() != 4 || !is_floating(node.type))
    return std::nullopt;
  if (variant.weights != Variant::Weights::automatic) {
    const auto planes = static_cast<int>(std::min<std::int64_t>(variant.planes, ceil_div(node.shape[1], kLanes)));
    if (auto plan = plan_with(node, capabilities, planes, variant.weights == Variant::Weights::block)) return plan;
  }

  const std::int64_t pixels = node.shape.elements() / node.shape[1];
  const Shape& weights = node.inputs[Convolution::kWeights]->shape;
  const bool uses_cache =
      traits.weight_cache_bytes > 0 && pixels * (weights.elements() / weights[0]) * kLanes > kSmallDraw;
  const auto cost = [&](const ConvolutionPlan& plan) {
    const bool spills = uses_cache && plan.steps * plan.step_vectors * kVectorBytes > traits.weight_cache_bytes;
    // A fragment costs its planes, and about half as much as one of them for its fetches.
    return std::pair(spills, plan.banks * (2 * plan.output.planes + 1));
  };
  std::optional<ConvolutionPlan> best;
  for (int planes = 1; planes <= std::min<std::int64_t>(traits.fast_outputs, kMostPlanes); ++planes) {
    const auto plan = plan_with(node, capabilities, planes, uses_cache);
    if (plan && (!best || cost(*plan) < cost(*best))) best = plan;
  }
  return best && best->banks_per_draw < best->banks && pixels < kFewestPixels ? std::nullopt : best;
}

Kernel convolution_kernel(const graph::Stage& stage, const Placement& placement, const ConvolutionPlan& plan,
                          const gl::DriverTraits& traits) {
  const Convolution& convolution = *stage.convolution->node->as<Convolution>();
  const graph::Window& window = convolution.window;
  const Layout& layout = placement.output;
  ShaderWriter writer(stage, placement);
  Tags tags = write_image(stage, plan, writer);
  tags.insert({{"PLANES", text("{}", layout.planes)},
               {"BLOCKS", text("{}", plan.blocks)},
               {"BLOCK_VECTORS", text("{}", plan.block_vectors())},
               {"STEPS", text("{}", plan.steps)},
               {"STEPS_PER_BLOCK", text("{}", plan.steps_per_block)},
               {"CHUNK", text("{}", plan.chunk)},
               {"WINDOW", text("ivec2({}, {})", window.size[1], window.size[0])},
               {"DILATION", text("ivec2({}, {})", window.dilation[1], window.dilation[0])}});
  for (std::int64_t slice = 0; slice < plan.chunk; ++slice) tags["SLICES"] += text("SLICE(block, {}) ", slice);
  for (std::int64_t block = 0; block < plan.blocks; ++block) tags["RUN_BLOCKS"] += text("RUN_BLOCK({}) ", block);

  const graph::Exprs& cell = writer.cell();
  const std::array<std::pair<const char*, Expr>, 5> places{{
      {"BATCH", cell[0]},
      {"FIRST_SLICE", convolution.groups == 1 ? writer.builder().integer(0)
                                              : quotient(cell[1], plan.banks / convolution.groups) * plan.slices},
      {"FIRST_WEIGHT", cell[1] * (plan.banks_per_draw == 1 ? 0 : plan.steps * plan.step_vectors)},
      {"TOP", cell[2] * window.stride[0]},
      {"LEFT", cell[3] * window.stride[1]},
  }};
  for (const auto& [tag, value] : places) {
    tags["LOCATE"] += writer.statements({value});
    tags[tag] = writer.name_of(value);
  }
  tags["STORE"] = writer.store(writer.for_cell(graph::Kind::floating, [&](const auto& /*at*/, int plane, int lane) {
    return writer.accumulator(graph::Kind::floating, plane, lane);
  }));

  Kernel kernel = writer.finish(shaders::kConvolution, std::move(tags));
  kernel.blocks = static_cast<int>(plan.blocks);
  kernel.block_stride = plan.block_stride;
  const std::int64_t tiles = plan.banks_per_draw * layout.shape[0];
  for (std::int64_t draw = 0; draw < plan.banks / plan.banks_per_draw; ++draw) {
    cover_tiles(kernel, layout, draw * tiles, (draw + 1) * tiles, plan.steps * plan.step_vectors * kLanes,
                traits.work_per_submission, draw * plan.blocks * plan.block_stride);
  }
  return kernel;
}

std::vector<float> pack_weights(const ConvolutionPlan& plan, const Shape& shape, const float* weights) {
  const auto block_floats = static_cast<std::int64_t>(plan.block_stride / sizeof(float));
  const std::int64_t planes = plan.output.planes;
  const std::int64_t taps = shape[2] * shape[3];
  const std::int64_t channels = shape[1];
  std::vector<float> packed(plan.banks / plan.banks_per_draw * plan.blocks * block_floats);
  for (std::int64_t out = 0; out < shape[0]; ++out) {
    const std::int64_t bank = out / kLanes / planes;
    const std::int64_t first = bank / plan.banks_per_draw * plan.blocks * block_floats +
                               bank % plan.banks_per_draw * plan.steps * plan.step_vectors * kLanes +
                               out / kLanes % planes * kLanes * kLanes + out % kLanes;
    for (std::int64_t in = 0; in < channels; ++in) {
      const std::int64_t first_step = in / kLanes / plan.chunk * taps;
      const std::int64_t column = in / kLanes % plan.chunk * planes * kLanes + in % kLanes;
      for (std::int64_t step = first_step; step < first_step + taps; ++step) {
        const std::int64_t vector = step % plan.steps_per_block * plan.step_vectors + column;
        packed[first + step / plan.steps_per_block * block_floats + vector * kLanes] = *weights++;
      }
    }
  }
  return packed;
}

}  // namespace gltensor::kernels
