// The graph pass that computes a stage inside those that read it, where the device would do that faster than store it.
#include <algorithm>
#include <set>

#include "compiler/compilation.h"
#include "graph/inlining.h"

namespace gltensor::compiler {
namespace {

using graph::Stage;
using graph::Stop;

bool is_a_matter_of_cost(Stop stop) {
  return stop == Stop::too_costly || stop == Stop::several_readers || stop == Stop::reader_has_loop ||
         stop == Stop::read_repeatedly;
}

class Merger {
 public:
  explicit Merger(Compilation& compilation)
      : compilation_(compilation),
        stages_(compilation.stages),
        lane_axes_(choose_lane_axes(stages_, compilation.fixed_layouts(), compilation.target.capabilities)),
        times_(stages_.size()) {}

  /// From the last stage back, so that each meets its readers with all that has joined them.
  void run() {
    std::vector<Stage> kept;
    std::vector<bool> is_merged(stages_.size());
    for (std::size_t i = stages_.size(); i-- > 0;) {
      is_merged[i] = is_a_matter_of_cost(stages_[i].stop) && can_be_inlined(stages_[i]) && merge(i);
      if (!is_merged[i]) note_reader(i);
    }
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (!is_merged[i]) kept.push_back(std::move(stages_[i]));
    }
    stages_ = std::move(kept);
  }

 private:
  void note_reader(std::size_t reader) {
    for (const graph::NodePtr& source : stages_[reader].sources) readers_[source.get()].insert(reader);
  }

  double time_of(const Stage& stage) const {
    return choose_method(stage, compilation_.texels_of(stage, lane_axes_), compilation_.target).estimate.time;
  }
  double time_of(std::size_t stage) {
    if (times_[stage] == 0) times_[stage] = time_of(stages_[stage]);
    return times_[stage];
  }

  bool merge(std::size_t index) {
    // The estimates are within a fifth or so, and a fused pass should never be the slower.
    constexpr double kCaution = 1.2;
    Stage& producer = stages_[index];
    // Its loop would be written out for each of the reader's taps, which the compilers of phones' GPUs take badly.
    if (producer.loop && compilation_.target.traits.tiled) return false;
    const std::set<std::size_t> readers = readers_[producer.output.get()];
    std::vector<std::pair<Stage, double>> merged;
    double saved = time_of(index);
    for (const std::size_t reader : readers) {
      std::optional<Stage> both = inlined(stages_[reader], producer);
      if (!both || count_of(both->sources) > compilation_.most_sources()) {
        if (!producer.loop) producer.stop = both ? Stop::too_many_sources : Stop::too_long;
        return false;
      }
      const double time = time_of(*both);
      saved -= (time - time_of(reader)) * kCaution;
      if (saved < 0) return false;
      merged.emplace_back(std::move(*both), time);
    }
    auto next = merged.begin();
    for (const std::size_t reader : readers) {
      std::tie(stages_[reader], times_[reader]) = std::move(*next++);
      compilation_.keep_exact(stages_[reader]);
      note_reader(reader);
    }
    return true;
  }

  Compilation& compilation_;
  std::vector<Stage>& stages_;
  LaneAxes lane_axes_;
  std::vector<double> times_;  // zero until it is needed
  std::unordered_map<const graph::Node*, std::set<std::size_t>> readers_;
};

}  // namespace

void merge_stages(Compilation& compilation) { Merger(compilation).run(); }

}  // namespace gltensor::compiler
