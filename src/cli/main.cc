#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "cli/commands.h"
#include "cli/heads.h"
#include "cli/known_gpus.h"
#include "core/difference.h"

namespace gltensor::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", GLTENSOR_VERSION);
    add_info();
    add_explain();
    add_compile();
    add_run();
    add_video();
    add_check();
    add_bench();
    add_tune();
    add_compare();
    add_calibrate();
    add("operators", "List the operators of both formats, as Markdown", list_operators);
  }

  int execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kWrongUsage;
    }
    if (!job_.engine.precision_file.empty() || job_.engine.arithmetic == Precision::fp16)
      job_.engine.precision = Precision::fp16;
    for (const char* flag : {"--precision", "--precision-file", "--arithmetic", "--max-memory", "--member"}) {
      const CLI::Option* option = app_.get_subcommands()[0]->get_option_no_throw(flag);
      if (option && !option->empty()) job_.planning_flags.emplace_back(flag);
    }
    return chosen_();
  }

 private:
  CLI::App& add(const std::string& name, const std::string& description, const std::function<int()>& action) {
    return *app_.add_subcommand(name, description)->callback([this, action] { chosen_ = action; });
  }

  template <class T>
  static CLI::Option* add_choice(CLI::App& command, const std::string& name, T& value,
                                 const std::vector<std::pair<std::string, T>>& meanings,
                                 const std::string& description) {
    const auto choose = [&value, meanings](const std::string& given) {
      for (const auto& [word, meaning] : meanings) value = word == given ? meaning : value;
    };
    return command.add_option_function<std::string>(name, choose, description)
        ->check(CLI::IsMember(meanings))
        ->default_str(meanings[0].first);
  }

  static CLI::Option* add_numbers(CLI::App& command, const std::string& name, std::vector<float>& values,
                                  const std::string& description) {
    return command.add_option(name, values, description)->delimiter(',');
  }

  static CLI::Option* add_size(CLI::App& command, const std::string& name, int& width, int& height,
                               const std::string& description) {
    const auto set = [&width, &height](const std::vector<int>& sides) {
      std::tie(width, height) = std::pair(sides[0], sides[1]);
    };
    return command.add_option_function<std::vector<int>>(name, set, description)
        ->delimiter('x')
        ->expected(2)
        ->check(CLI::PositiveNumber)
        ->type_name("WIDTHxHEIGHT");
  }

  static void remove_options(CLI::App& command, std::initializer_list<const char*> names) {
    for (const char* name : names) command.remove_option(command.get_option(name));
  }

  static void take_saved_plans(CLI::App& command) {
    CLI::Option& model = *command.get_option("model");
    model.description(model.get_description() + ", or a saved plan");
  }

  void add_engine_options(CLI::App& command) {
    add_choice(command, "--precision", job_.engine.precision, {{"fp32", Precision::fp32}, {"fp16", Precision::fp16}},
               "How float32 tensors are stored");
    command
        .add_option("--precision-file", job_.engine.precision_file,
                    "Use fp16, apart from the layers that `calibrate` listed here")
        ->type_name("FILE");
    add_choice(command, "--arithmetic", job_.engine.arithmetic, {{"fp32", Precision::fp32}, {"fp16", Precision::fp16}},
               "How layers multiply; fp16 is for phones, and sets --precision too");
    command
        .add_option("--max-memory", job_.engine.max_bytes,
                    "The GPU memory to stay within, by running in tiles: 256MB, 1GiB")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
    command.add_option("--cache", job_.engine.cache, "Keep compiled shaders and tuning results in this folder")
        ->type_name("DIR");
    command
        .add_option("--cache-limit", job_.engine.cache_limit, "The most that its shaders may take; by default 64MiB")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
  }

  CLI::Option* add_model(CLI::App& command) {
    command.add_option("--member", job_.engine.member, "Which model of a .task bundle, as `info` lists them")
        ->type_name("NAME");
    return command.add_option("model", job_.model, "An ONNX file, a TensorFlow Lite file or MediaPipe bundle")
        ->type_name("MODEL");
  }

  void add_job_options(CLI::App& command) {
    add_model(command)->required();
    command.add_option("-i,--input", job_.inputs, "A .npy, .pb, PNG or JPEG file; with no name, in the model's order")
        ->type_name("[NAME=]FILE");
    add_engine_options(command);
    PictureOptions& photo = job_.photo;
    add_numbers(command, "--mean", photo.mean, "Taken from a photo's 0 to 255: one value, or one for each channel");
    add_numbers(command, "--std", photo.deviation, "Then divides them; by default 255, or 1 with --mean")
        ->check(CLI::PositiveNumber);
    command.add_flag("--bgr", photo.bgr, "The model's channels are blue, green, red; so are --mean and --std");
    add_size(command, "--size", photo.width, photo.height, "The size to give a photo where the model's is symbolic");
    add_choice(command, "--fit", photo.fit, {{"stretch", Fit::stretch}, {"crop", Fit::crop}, {"pad", Fit::pad}},
               "How a photo takes another shape");
  }

  void add_info() {
    CLI::App& command = add("info", "Describe the GPU, or a model", [this] { return info(job_, json_); });
    add_model(command);
    take_saved_plans(command);
    command.add_flag("--json", json_, "Print one JSON object");
  }

  void add_explain() {
    CLI::App& command = add("explain", "Show the plan that a GPU would run, with no GPU",
                            [this] { return explain(job_, explain_, json_); });
    add_job_options(command);
    remove_options(command, {"--cache", "--cache-limit", "--mean", "--std", "--bgr", "--fit"});
    command.add_option("--target", explain_.target, "The output of `info --json`, or one of " + known_gpu_names())
        ->type_name("NAME|FILE")
        ->capture_default_str();
    command.add_option("--glsl", explain_.glsl, "Write each program here, as program_N.frag")->type_name("DIR");
    command.add_flag("--listings", explain_.listings, "Also show what each step of the compiler has made");
    command.add_flag("--json", json_, "Print one JSON object");
  }

  void add_compile() {
    CLI::App& command = add("compile", "Save a model's plan, which starts sooner and needs less of the library",
                            [this] { return compile(job_, compile_); });
    add_job_options(command);
    remove_options(command, {"--cache-limit", "--mean", "--std", "--bgr", "--fit"});
    command.add_option("-o,--output", compile_.file, "The file to write")->required()->type_name("FILE.gltplan");
    command
        .add_option("--target", compile_.target,
                    "Not this GPU, but the output of `info --json`, or one of " + known_gpu_names())
        ->type_name("NAME|FILE")
        ->excludes(command.get_option("--cache")->description("Use the tuning results in this folder"));
  }

  void add_show_options(CLI::App& command) {
    std::vector<std::string> names;
    for (const Head& head : heads()) names.emplace_back(head.name);
    command.add_option("--head", show_.head, "What the outputs are, where their shapes do not tell")
        ->check(CLI::IsMember(names));
    command
        .add_option("--labels", show_.labels,
                    "Name the classes by this file's lines, and not by the model's own labels")
        ->type_name("FILE");
    command.add_option("--min-score", show_.min_score, "The least score of a box that is drawn")->capture_default_str();
    command.add_option("--max-count", show_.max_count, "The most boxes to draw")
        ->check(CLI::Range(1, 256))
        ->capture_default_str();
    add_numbers(command, "--range", show_.range, "The output values that are black and white")
        ->expected(2)
        ->type_name("BLACK,WHITE");
    command.add_flag("--tiles", show_.tiles, "Run a picture model on tiles of the photo, and not on a resized one");
  }

  void add_run() {
    CLI::App& command = add("run", "Run a model on files", [this] { return run(job_, run_, show_); });
    add_job_options(command);
    take_saved_plans(command);
    command.add_option("-o,--output", run_.folder, "Write output_N.npy here")->type_name("DIR");
    command.add_option("--top", run_.top, "How many classes to print")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    command
        .add_option("--draw", run_.drawing,
                    "Draw the boxes, points or masks on the photo, and save that (.png or .jpg)")
        ->type_name("FILE");
    command
        .add_option_function<std::string>(
            "--save-image", [this](const std::string& file) { run_.image = file; },
            "Save the image-like outputs as output_N.png, or the first as FILE (.png or .jpg)")
        ->expected(0, 1)
        ->type_name("[FILE]");
    add_show_options(command);
  }

  void add_video() {
    CLI::App& command = add("video", "Run a model on raw frames, from standard input to standard output",
                            [this] { return video(job_, video_, show_); });
    add_job_options(command);
    take_saved_plans(command);
    add_size(command, "--frame", video_.width, video_.height, "The size of the frames that come in")->required();
    add_choice(command, "--pixel-format", video_.channels, {{"rgb24", 3}, {"rgba", 4}}, "Of the frames, in and out");
    add_show_options(command);
  }

  void add_check() {
    CLI::App& command = add("check", "Run test cases", [this] { return check(check_, job_.engine); });
    command.add_option("cases", check_.cases, "Folders with model.onnx or model.tflite, and test_data_set_N")
        ->required()
        ->type_name("CASE_DIR");
    add_engine_options(command);
    CLI::Option* tolerance = command.add_option_function<double>(
        "--tolerance", [this](double value) { check_.tolerance = value; },
        "The relative L2 error to allow; by default 1e-3, 3e-2 with halves, and 0.1 for a quantised model");
    tolerance->check(CLI::NonNegativeNumber);
    command.add_flag("--elementwise", check_.elementwise, "Judge each element by the rule of ONNX's own tests")
        ->excludes(tolerance);
    command.add_flag("--saved-plan", check_.saved_plan, "Also save each model's plan, and demand the same bytes of it");
  }

  void add_bench() {
    CLI::App& command = add("bench", "Time a model", [this] { return bench(job_, bench_, json_); });
    add_job_options(command);
    take_saved_plans(command);
    command.add_flag("--json", json_, "Print one JSON object");
    command.add_flag("--layers", bench_.layers, "Time each pass too");
    command.add_option("--trace", bench_.trace, "Write those times as a Chrome trace")->type_name("FILE");
    command.add_option("--runs", bench_.runs, "How many runs to time; by default those of 2 seconds")
        ->check(CLI::PositiveNumber);
  }

  void add_tune() {
    CLI::App& command =
        add("tune", "Find the fastest kernels for a model on this GPU", [this] { return tune(job_, budget_, json_); });
    add_job_options(command);
    command.get_option("--cache")->required();
    command.add_flag("--json", json_, "Print one JSON object");
    command.add_option("--budget", budget_, "Start no further variant after this many seconds")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
  }

  void add_compare() {
    CLI::App& command = add("compare", "Find the first layer at which fp16 overflows or drifts from fp32",
                            [this] { return compare(job_, drift_); });
    add_job_options(command);
    command.add_option("--tolerance", drift_, "The relative L2 error that counts as drift")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
  }

  void add_calibrate() {
    CLI::App& command = add("calibrate", "Find the few layers that must stay in float32 for fp16 to be accurate",
                            [this] { return calibrate(job_, calibrate_, json_); });
    add_job_options(command);
    remove_options(command, {"--precision", "--precision-file"});
    command
        .add_option("-o,--output", calibrate_.file,
                    "Write the precision file here, and not to MODEL.precision in this folder")
        ->type_name("FILE");
    command.add_option("--tolerance", calibrate_.tolerance, "The relative L2 error that any output may have")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
    command.add_option("--budget", calibrate_.seconds, "Start no further trial after this many seconds")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
    command.add_flag("--json", json_, "Print one JSON object");
  }

  CLI::App app_{"Runs ONNX and TensorFlow Lite models in OpenGL ES 3.0 fragment shaders.", "gltensor"};
  std::function<int()> chosen_;
  Job job_;
  ExplainOptions explain_;
  CompileOptions compile_;
  RunOptions run_;
  VideoOptions video_;
  ShowOptions show_;
  CheckOptions check_;
  BenchOptions bench_;
  CalibrateOptions calibrate_;
  double budget_ = 60;
  double drift_ = kHalfTolerance;
  bool json_ = false;
};

}  // namespace
}  // namespace gltensor::cli

int main(int argc, char** argv) {
  try {
    const int status = gltensor::cli::CommandLine().execute(argc, argv);
    if (std::cout.flush()) return status;
    std::cerr << "gltensor: standard output cannot be written\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "gltensor: there is not enough memory\n";
  } catch (const std::exception& error) {
    std::cerr << "gltensor: " << error.what() << '\n';
  }
  return gltensor::cli::kFailure;
}
