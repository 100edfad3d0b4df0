// Copies of an object that only one thread may use at a time, such as a compiled network.
#pragma once

#include <condition_variable>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace face::vision {

template <typename T>
class Pool {
 public:
  explicit Pool(std::function<T()> make, size_t most_copies = std::numeric_limits<size_t>::max())
      : make_(std::move(make)), free_places_(most_copies) {}

  // Calls work(T&) with an idle copy or a new one. If it throws, that copy is dropped.
  template <typename Work>
  auto use(Work work) const {
    std::unique_ptr<T> copy = take();
    try {
      if (!copy) copy = std::make_unique<T>(make_());
      auto result = work(*copy);
      give_back(std::move(copy));
      return result;
    } catch (...) {
      give_back(nullptr);
      throw;
    }
  }

 private:
  // Waits for a place. Null if no copy is idle.
  std::unique_ptr<T> take() const {
    std::unique_lock lock(mutex_);
    place_freed_.wait(lock, [&] { return free_places_ > 0; });
    --free_places_;
    if (idle_.empty()) return nullptr;
    std::unique_ptr<T> copy = std::move(idle_.back());
    idle_.pop_back();
    return copy;
  }

  void give_back(std::unique_ptr<T> copy) const {
    const std::lock_guard lock(mutex_);
    if (copy) idle_.push_back(std::move(copy));
    ++free_places_;
    place_freed_.notify_one();
  }

  std::function<T()> make_;
  mutable std::mutex mutex_;
  mutable std::condition_variable place_freed_;
  mutable size_t free_places_;
  mutable std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace face::vision
