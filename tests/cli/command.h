// The command as its users run it.
#pragma once

#include <sys/wait.h>

#include <cstdlib>

#include "cli/npy.h"
#include "core/files.h"
#include "tflite/builder.h"

namespace gltensor::test {

class Command : public testing::Test {
 protected:
  /// Runs it in `folder`, and returns its exit status.
  int gltensor(const std::string& arguments) { return shell(GLTENSOR_COMMAND " " + arguments); }

  int shell(const std::string& line) {
    // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe)
    const int status = std::system(("cd '" + folder / "" + "' && " + line + " >out 2>err").c_str());
    out = contents("out");
    err = contents("err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] std::string contents(const std::string& name) const { return read_file(folder / name, 1 << 24); }
  [[nodiscard]] Array saved(const std::string& name) const {
    return Array::of(cli::decode_npy(contents(name), DataType::float32));
  }

  void write_difference_model(const std::string& name = "m.onnx") {
    folder.write(
        name,
        ModelBuilder().input("a", {-1}).input("b=c", {-1}).node("Sub", {"a", "b=c"}, {"../y"}).output("../y").bytes());
  }

  void write_case(const std::string& name, const Array& x, const Array& expected) {
    folder.write(name + "/model.onnx", ModelBuilder().input("x", {-1}).node("Neg", {"x"}, {"y"}).output("y").bytes());
    folder.write(name + "/test_data_set_0/input_0.pb", tensor_proto("x", x));
    folder.write(name + "/test_data_set_0/output_0.pb", tensor_proto("y", expected));
  }

  Folder folder;
  std::string out;
  std::string err;
};

}  // namespace gltensor::test
