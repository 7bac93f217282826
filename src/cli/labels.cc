#include "cli/labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/values.h"
#include "core/format.h"
#include "core/lines.h"

namespace gltensor::cli {
namespace {

void to_probabilities(std::vector<double>& scores) {
  if (std::all_of(scores.begin(), scores.end(), [](double score) { return score >= 0 && score <= 1; })) return;
  const double best = *std::max_element(scores.begin(), scores.end());
  for (double& score : scores) score = std::exp(score - best);
  const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (double& score : scores) score /= total;
}

std::string rank_classes(std::vector<double> scores, bool is_real, const std::vector<std::string>& labels,
                         std::size_t count) {
  if (std::any_of(scores.begin(), scores.end(), [](double score) { return std::isnan(score); })) {
    fail(ErrorCode::invalid_argument, "the scores are NaN, so there are no top classes");
  }
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
  order.resize(std::min(count, order.size()));
  if (is_real) to_probabilities(scores);
  std::string lines;
  for (const std::size_t i : order) {
    lines += text("{:>7}  {:4}  {}\n", is_real ? text("{:.1f}%", scores[i] * 100) : text("{}", scores[i]), i,
                  escaped(labels[i]));
  }
  return lines;
}

}  // namespace

std::vector<std::string> parse_labels(std::string_view bytes) {
  std::vector<std::string> labels = lines_of(bytes);
  if (labels.empty()) fail(ErrorCode::bad_file, "it has no labels");
  return labels;
}

bool has_scores_for(const Shape& shape, const std::vector<std::string>& labels) {
  const std::int64_t items = shape.rank() > 1 ? shape[0] : 1;
  return shape.elements() == items * std::ssize(labels) &&
         std::count(shape.begin(), shape.end(), std::ssize(labels)) != 0;
}

std::string top_classes(const std::vector<Tensor>& outputs, const std::vector<std::string>& labels, std::size_t count) {
  std::vector<Shape> shapes;
  for (const Tensor& output : outputs) {
    const Shape& shape = shapes.emplace_back(output.shape());
    if (!has_scores_for(shape, labels)) continue;
    const std::int64_t items = shape.elements() / std::ssize(labels);
    const HostData values = values_of(output);
    std::string lines;
    for (std::int64_t item = 0; item < items; ++item) {
      std::vector<double> scores;
      for (std::size_t i = 0; i < labels.size(); ++i) scores.push_back(values.number(item * labels.size() + i));
      if (items > 1) lines += text("item {}:\n", item);
      lines += rank_classes(std::move(scores), is_floating(output.type()), labels, count);
    }
    return lines;
  }
  fail(ErrorCode::shape_mismatch, "it has {} labels, but no output has that many scores; they are {}", labels.size(),
       join(shapes));
}

}  // namespace gltensor::cli
