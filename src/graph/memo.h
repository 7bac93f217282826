#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace gltensor::graph {

/// The latest few `T` that have been made from something immutable, kept so that they go when it does.
/// Threads may share it, as they may a constant.
template <class T>
class Memo {
 public:
  using Entry = std::shared_ptr<const T>;

  /// Null if none `suits`.
  template <class Suits>
  Entry find(const Suits& suits) const {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return suits(*entry); });
    return found == entries_.end() ? nullptr : *found;
  }
  /// For a memo of one thing.
  Entry find() const {
    return find([](const T& /*any*/) { return true; });
  }

  Entry keep(Entry entry) const {
    constexpr std::size_t kMostEntries = 8;
    Entry oldest;  // freed after the lock is
    const std::lock_guard lock(mutex_);
    if (entries_.size() == kMostEntries) {
      oldest = std::move(entries_.front());
      entries_.erase(entries_.begin());
    }
    return entries_.emplace_back(std::move(entry));
  }

  template <class Suits>
  void drop(const Suits& suits) const {
    std::vector<Entry> dropped;  // freed after the lock is
    const std::lock_guard lock(mutex_);
    for (Entry& entry : std::exchange(entries_, {})) (suits(*entry) ? dropped : entries_).push_back(std::move(entry));
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;
};

}  // namespace gltensor::graph
