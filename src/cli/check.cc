#include <algorithm>
#include <iostream>
#include <map>

#include "cli/job.h"
#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/values.h"
#include "core/difference.h"
#include "core/files.h"
#include "core/format.h"
#include "gltensor/onnx/format.h"

namespace gltensor::cli {
namespace {

/// How close a case's outputs must be.
class Standard {
 public:
  Standard(const ModelInfo& model, const CheckOptions& options, Precision precision)
      : elementwise_(options.elementwise), requantizes_(model.is_quantized) {
    const bool has_halves = precision == Precision::fp16 || model.has_halves;
    tolerance_ = options.tolerance.value_or(requantizes_ || model.has_quantized_weights ? kQuantizedTolerance
                                            : has_halves                                ? kHalfTolerance
                                                                                        : kFloatTolerance);
  }

  /// What is wrong, or nothing. It raises `worst` to the output's relative L2 error.
  [[nodiscard]] std::string judge(const TensorInfo& port, const Tensor& found, const Tensor& expected,
                                  double& worst) const {
    if (found.shape() != expected.shape() || found.type() != expected.type()) {
      return text("it is {} {}, and not {} {}", found.type(), found.shape(), expected.type(), expected.shape());
    }
    const HostData a = values_of(found);
    const HostData b = values_of(expected);
    const Difference difference(a, b);
    worst = std::max(worst, difference.relative_l2);
    const auto describe = [&](std::optional<std::size_t> i) {
      return i ? text("element {} is {}, and not {}", *i, a.number(*i), b.number(*i)) : "";
    };
    const bool is_level =
        port.quantization || (requantizes_ && (found.type() == DataType::int8 || found.type() == DataType::uint8));
    if (elementwise_) return describe(difference.not_close);
    if (!is_floating(found.type()) && !is_level) return describe(difference.unequal);
    if (difference.not_finite_alike) return describe(difference.not_finite_alike);
    if (difference.relative_l2 > tolerance_) {
      return text("the relative L2 error is {:.2g}, past {}; {}", difference.relative_l2, tolerance_,
                  describe(difference.largest_error_at));
    }
    // In a large output, a few wrong elements hardly change the L2 error.
    constexpr double kOutlier = 10;
    const bool has_outlier =
        difference.relative_l2 > 0 && difference.largest_error > kOutlier * tolerance_ * difference.largest_expected;
    return has_outlier ? describe(difference.largest_error_at) : "";
  }

 private:
  bool elementwise_;
  bool requantizes_;
  double tolerance_ = 0;
};

std::vector<std::filesystem::path> data_sets_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> sets;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_directory() && entry.path().filename().string().starts_with("test_data_set_")) sets.push_back(entry);
  }
  if (sets.empty()) fail(ErrorCode::bad_file, "there is no folder test_data_set_N");
  std::sort(sets.begin(), sets.end());
  return sets;
}

std::vector<Tensor> load_numbered(const std::filesystem::path& set, const char* kind,
                                  const std::vector<TensorInfo>& ports) {
  const bool are_arrays =
      exists(set / text("{}_0.npy", kind)) && (!exists(set / text("{}_0.pb", kind)) || onnx_operators().empty());
  const auto file = [&](std::size_t i) { return set / text("{}_{}.{}", kind, i, are_arrays ? "npy" : "pb"); };
  if (exists(file(ports.size())))
    fail(ErrorCode::bad_file, "{}: the model has only {} {}(s)", file(ports.size()).string(), ports.size(), kind);
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const auto load_array = [&] { return decode_npy(read_file(file(i), kLargestInputFile), ports[i].type); };
    tensors.push_back(are_arrays ? blame(file(i).string(), load_array) : load_onnx_tensor(file(i)));
  }
  return tensors;
}

/// A name in the system's folder for such files. Whatever has it goes when this does.
class TemporaryFile {
 public:
  TemporaryFile() = default;
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    remove(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = unused_name_in(std::filesystem::temp_directory_path());
};

struct Verdict {
  std::string word;
  std::string detail;
};

/// What the model's saved plan gives.
std::vector<Tensor> run_saved(GLContext& context, const Model& model, const std::vector<Tensor>& inputs) {
  const TemporaryFile file;
  model.save_plan(file.path(), context, inputs);
  return Plan::load(context, file.path()).run(inputs);
}

bool are_identical(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && a.type() == b.type() && values_of(a).bytes() == values_of(b).bytes();
}

Verdict check_case(GLContext& context, const std::filesystem::path& folder, const CheckOptions& options,
                   const Engine& engine) {
  Model model =
      Model::load(folder / (exists(folder / "model.tflite") ? "model.tflite" : "model.onnx"), engine.model_options());
  const Standard standard(model.info(), options, engine.precision);
  double worst = 0;
  for (const std::filesystem::path& set : data_sets_in(folder)) {
    const std::vector<Tensor> expected = load_numbered(set, "output", model.outputs());
    const std::vector<Tensor> inputs = load_numbered(set, "input", model.inputs());
    const std::vector<Tensor> found = model.run(context, inputs);
    const std::vector<Tensor> saved = options.saved_plan ? run_saved(context, model, inputs) : std::vector<Tensor>();
    for (std::size_t i = 0; i < found.size(); ++i) {
      std::string fault = standard.judge(model.outputs()[i], found[i], expected[i], worst);
      if (options.saved_plan && !are_identical(saved[i], found[i])) fault = "its saved plan gives other bytes";
      if (fault.empty()) continue;
      return {"wrong", text("{}, output {}: {}", set.filename().string(), in_quotes(model.outputs()[i].name), fault)};
    }
  }
  return {"pass", text("relative L2 error {:.2g}", worst)};
}

}  // namespace

int check(const CheckOptions& options, const Engine& engine) {
  GLContext context = open_context(engine);
  std::map<std::string, int> counts;
  std::string first_failure;
  {
    Progress progress;
    for (std::size_t i = 0; i < options.cases.size(); ++i) {
      const std::filesystem::path& folder = options.cases[i];
      progress.show(text("case {} of {}: {}", i + 1, options.cases.size(), folder.string()));
      Verdict verdict;
      try {
        verdict = check_case(context, folder, options, engine);
      } catch (const std::runtime_error& error) {
        verdict = {"refused", error.what()};
      }
      ++counts[verdict.word];
      std::replace(verdict.detail.begin(), verdict.detail.end(), '\n', ' ');
      const std::string line = text("{:7} {}: {}\n", verdict.word, folder.string(), verdict.detail);
      progress.print(line);
      if (first_failure.empty() && verdict.word != "pass") first_failure = line;
    }
  }
  std::cout << text("{} passed, {} wrong, {} refused, on {}\n", counts["pass"], counts["wrong"], counts["refused"],
                    context.capabilities().renderer);
  if (first_failure.empty()) return 0;
  std::cerr << "gltensor: not every case passed. The first: " << first_failure;
  return 1;
}

}  // namespace gltensor::cli
