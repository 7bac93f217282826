#include "graph/pieces.h"

#include <algorithm>
#include <utility>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::graph {
namespace {

constexpr std::int64_t kTexel = 4;

/// How the iterations are shared out. Each loop is cut `counts` times, into pieces of `lengths`.
struct Cuts {
  Sizes counts;
  Sizes lengths;
  bool is_interleaved;
  std::int64_t run = 1;  ///< The neighbours in the last loop that go to one interleaved piece.
};

/// Runs of the longest loop, whose neighbouring results go on sharing their loads.
Cuts runs_of(const Sizes& loops, std::int64_t pieces) {
  Cuts cuts{Sizes(loops.size(), 1), loops, false};
  const auto longest = std::max_element(loops.begin(), loops.end()) - loops.begin();
  std::int64_t& length = cuts.lengths[longest];
  length = ceil_div(length, pieces);
  // Whole texels to a piece, if the loop is long enough to have several.
  if (loops[longest] > kTexel) length = std::min(round_up(length, kTexel), (loops[longest] - 1) / kTexel * kTexel);
  cuts.counts[longest] = ceil_div(loops[longest], length);
  return cuts;
}

/// Neighbouring pieces take neighbouring iterations of the last loops, so that they read neighbouring texels.
Cuts interleaved(const Sizes& loops, std::int64_t pieces) {
  Cuts cuts{Sizes(loops.size(), 1), loops, true};
  // The pieces are left two steps at least.
  pieces = std::min(pieces, product_of(loops) / 2);
  // A fragment then takes a whole texel, or the planes of a whole cell.
  if (loops.back() >= 2 * kTexel) cuts.run = kTexel;
  for (std::size_t i = loops.size(); i-- > 0 && pieces > 1; pieces /= cuts.counts[i]) {
    const std::int64_t run = i + 1 == loops.size() ? cuts.run : 1;
    const std::int64_t runs = ceil_div(loops[i], run);
    const std::int64_t each = runs < pieces * 3 / 2 ? 1 : ceil_div(runs, pieces);
    cuts.counts[i] = ceil_div(runs, each);
    cuts.lengths[i] = each * run;
  }
  return cuts;
}

/// Both nodes stand in for `original`, if there is one.
std::shared_ptr<Node> in_pieces(const Result& result, const Combiner& combine, const Sizes& loops, const LoopBody& body,
                                Blocking blocking, std::int64_t pieces, const Node* original) {
  const Cuts cuts = blocking.lanes >= 0 ? runs_of(loops, pieces) : interleaved(loops, pieces);
  pieces = product_of(cuts.counts);
  // Runs follow each other along the first axis. Interleaved pieces lie along a new last one, if there is room for it.
  Sizes sizes = sizes_of(result.shape);
  if (cuts.is_interleaved && sizes.size() < Shape::kMaxRank) sizes.push_back(1);
  const std::size_t axis = cuts.is_interleaved ? sizes.size() - 1 : 0;
  const std::int64_t rows = std::exchange(sizes[axis], sizes[axis] * pieces);
  const Shape shape = blame(result.name, [&] { return Shape(sizes); });
  const DataType type = is_floating(result.type) ? DataType::float32 : result.type;

  const auto part = [&](Recorder& recorder, Exprs at, Exprs counters) {
    const Exprs piece = unflatten(quotient(at[axis], rows), cuts.counts);
    at[axis] = remainder(at[axis], rows);
    at.resize(result.shape.rank());
    Expr inside = recorder.literal(Kind::boolean, 1);
    for (std::size_t i = 0; i < loops.size(); ++i) {
      Expr& counter = counters[i];
      const std::int64_t run = !cuts.is_interleaved ? cuts.lengths[i] : (i + 1 == loops.size() ? cuts.run : 1);
      counter = (quotient(counter, run) * cuts.counts[i] + piece[i]) * run + remainder(counter, run);
      // An extremum is not changed by a repeat, and so needs no identity, which for int64 would take two words.
      if (combine.is(Op::minimum) || combine.is(Op::maximum)) counter = min(counter, loops[i] - 1);
      inside = inside && counter < loops[i];
    }
    return masked(inside, body(recorder, at, counters), member_at(at, combine.empty(recorder, type)), combine);
  };
  const auto parts = reduce({result.name, shape, type, true, result.signature}, combine, cuts.lengths, part, blocking);
  if (original) parts->stand_in_for(*original);
  const auto total = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
    at.resize(sizes.size(), recorder.integer(0));
    at[axis] = at[axis] + counters[0] * rows;
    return recorder.load(parts, at);
  };
  auto whole = reduce({result.name, result.shape, result.type, result.keeps_fp32}, combine, {pieces}, total,
                      {.lanes = blocking.lanes});
  if (original) whole->stand_in_for(*original);
  return whole;
}

}  // namespace

std::shared_ptr<Node> reduce_in_pieces(const Result& result, const Combiner& combine, const Sizes& loops,
                                       const LoopBody& body, Blocking blocking, std::int64_t pieces) {
  return in_pieces(result, combine, loops, body, blocking, pieces, nullptr);
}

std::shared_ptr<Node> in_pieces(const Node& node, std::int64_t pieces) {
  const Reduce& whole = *node.as<Reduce>();
  const auto body = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    return root_at(node, recorder, at, counters);
  };
  return in_pieces({node.name, node.shape, node.type, node.keeps_fp32, node.signature}, whole.combine, whole.loops,
                   body, whole.blocking, pieces, &node);
}

}  // namespace gltensor::graph
