// Long work: how it uses threads, reports progress and is stopped.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>
#include <thread>

namespace face {

class Job {
 public:
  using ShouldStop = std::function<bool()>;
  using Progress = std::function<void(std::string_view stage, size_t done, size_t total)>;

  // Both callbacks run on the constructing thread only, so they may use its SQLite connection.
  explicit Job(int threads = 1, ShouldStop should_stop = {}, Progress progress = {});

  int threads() const { return threads_; }

  // Throws Interrupted once a stop is asked for. Cheap, and safe on any thread: call it at least
  // every tenth of a second.
  void check();

  // Calls work(0) ... work(count - 1), in parallel and in no fixed order, checking between items.
  // Of several exceptions the lowest index's is rethrown, so errors do not depend on timing.
  // A loop inside another runs on its caller's thread. A `stage` is shown as progress.
  void for_each(size_t count, const std::function<void(size_t)>& work, std::string_view stage = {});

 private:
  bool on_owner_thread() const { return std::this_thread::get_id() == owner_; }

  int threads_;
  ShouldStop should_stop_;
  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> in_parallel_loop_ = false;
};

// How many threads this process may run at once.
int available_threads();

}  // namespace face
