// The subcommands. Each prints its result, returns the exit status, and throws for a failure.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gltensor/model/model.h"
#include "gltensor/runtime/pictures.h"

namespace gltensor::cli {

struct Engine {
  Precision precision = Precision::fp32;
  std::filesystem::path precision_file;
  std::filesystem::path cache;
  Precision arithmetic = Precision::fp32;
  std::size_t max_bytes = 0;
  std::string member{};
  std::uint64_t cache_limit = ContextOptions().cache_limit;

  [[nodiscard]] ModelOptions model_options() const {
    return {.precision = precision,
            .precision_file = precision_file,
            .arithmetic = arithmetic,
            .max_bytes = max_bytes,
            .member = member};
  }
};

/// What the subcommands that run a model share.
struct Job {
  std::filesystem::path model;
  std::vector<std::string> inputs;  ///< Each is FILE or NAME=FILE.
  PictureOptions photo;
  Engine engine;
  std::vector<std::string> planning_flags{};  ///< Those given that a saved plan cannot obey.
};

/// How outputs become a picture.
struct ShowOptions {
  std::string head;  ///< Empty, it goes by their shapes.
  std::filesystem::path labels;
  std::vector<float> range;
  float min_score = 0.4F;
  int max_count = 20;
  bool tiles = false;
};

struct RunOptions {
  std::filesystem::path folder;
  int top = 5;
  /// Empty, each image goes into `folder`.
  std::optional<std::filesystem::path> image;
  std::filesystem::path drawing;
};

struct VideoOptions {
  int width = 0;
  int height = 0;
  int channels = 3;
};

struct CheckOptions {
  std::vector<std::filesystem::path> cases;
  std::optional<double> tolerance;
  bool elementwise = false;
  bool saved_plan = false;
};

struct BenchOptions {
  bool layers = false;
  std::filesystem::path trace;
  int runs = 0;  ///< 0 leaves it to the clock.
};

struct ExplainOptions {
  std::string target = "minimal";
  std::filesystem::path glsl;
  bool listings = false;
};

struct CompileOptions {
  std::filesystem::path file;
  std::string target;  ///< Empty for this GPU.
};

struct CalibrateOptions {
  std::filesystem::path file;  ///< Empty, it is named after the model.
  double tolerance = CalibrationOptions().tolerance;
  double seconds = CalibrationOptions().budget.count();
};

int info(const Job& job, bool as_json);
int explain(const Job& job, const ExplainOptions& options, bool as_json);
int compile(const Job& job, const CompileOptions& options);
int run(const Job& job, const RunOptions& options, const ShowOptions& show);
int video(const Job& job, const VideoOptions& options, const ShowOptions& show);
int check(const CheckOptions& options, const Engine& engine);
int bench(const Job& job, const BenchOptions& options, bool as_json);
int tune(const Job& job, double seconds, bool as_json);
int compare(const Job& job, double tolerance);
int calibrate(const Job& job, const CalibrateOptions& options, bool as_json);
int list_operators();

}  // namespace gltensor::cli
