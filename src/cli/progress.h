#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace gltensor::cli {

/// A line on standard error that says what is being done and for how long. It shows only on a terminal, and only once
/// the work has proved long.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  [[nodiscard]] bool is_watched() const { return ticker_.joinable(); }
  void show(std::string activity);
  /// To standard output, with the line out of the way.
  void print(std::string_view output);

 private:
  void tick();
  void erase();

  std::mutex mutex_;
  std::condition_variable ended_;
  std::string activity_ = "loading";
  bool visible_ = false;
  bool done_ = false;
  std::thread ticker_;
};

}  // namespace gltensor::cli
