#include "cli/progress.h"

#include <unistd.h>

#include <iostream>
#include <utility>

#include "core/format.h"
#include "core/timing.h"

namespace gltensor::cli {

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0) ticker_ = std::thread([this] { tick(); });
}

Progress::~Progress() {
  if (!is_watched()) return;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  ended_.notify_one();
  ticker_.join();
  erase();
}

void Progress::show(std::string activity) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
}

void Progress::print(std::string_view output) {
  const std::lock_guard lock(mutex_);
  erase();
  std::cout << output << std::flush;
}

void Progress::erase() {
  if (std::exchange(visible_, false)) std::cerr << "\r\x1b[K";
}

void Progress::tick() {
  using namespace std::chrono_literals;
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  for (auto wait = 500ms; !ended_.wait_for(lock, wait, [&] { return done_; }); wait = 200ms) {
    // Short enough not to wrap, which would leave lines behind.
    std::cerr << text("\r{:.0f} s  {:.70}\x1b[K", watch.seconds(), activity_);
    visible_ = true;
  }
}

}  // namespace gltensor::cli
