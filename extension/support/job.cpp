#include "support/job.h"

#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <vector>

#include <sched.h>

#include "support/error.h"

namespace face {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};

// Keeps the exception of the lowest failing index.
class FirstFailure {
 public:
  bool happened() const { return happened_; }

  void record(size_t index) {
    const std::lock_guard lock(mutex_);
    if (happened_.exchange(true) && index_ < index) return;
    index_ = index;
    exception_ = std::current_exception();
  }

  void rethrow() const {
    if (happened_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> happened_ = false;
  size_t index_ = 0;
  std::exception_ptr exception_;
};

}  // namespace

Job::Job(int threads, ShouldStop should_stop, Progress progress)
    : threads_(std::max(threads, 1)),
      should_stop_(std::move(should_stop)),
      progress_(std::move(progress)),
      next_poll_(std::chrono::steady_clock::now() + poll_interval) {}

void Job::check() {
  if (should_stop_ && on_owner_thread() && std::chrono::steady_clock::now() >= next_poll_) {
    if (should_stop_()) stopped_ = true;
    next_poll_ = std::chrono::steady_clock::now() + poll_interval;
  }
  if (stopped_) throw Interrupted();
}

void Job::for_each(size_t count, const std::function<void(size_t)>& work, std::string_view stage) {
  const bool reports = progress_ && !stage.empty() && !in_parallel_loop_;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  FirstFailure failure;
  const auto take_items = [&] {
    for (size_t index = 0; !failure.happened() && (index = next++) < count;) {
      try {
        check();
        work(index);
        ++done;
        if (reports && on_owner_thread()) progress_(stage, done, count);
      } catch (...) {
        failure.record(index);
      }
    }
  };

  const size_t workers = std::min<size_t>(threads_, count);
  if (workers > 1 && !in_parallel_loop_.exchange(true)) {
    std::vector<std::future<void>> others;
    while (others.size() + 1 < workers)
      others.push_back(std::async(std::launch::async, take_items));
    take_items();
    // Only this thread can hear an interrupt, so it keeps listening while the others finish.
    for (auto& other : others) {
      while (other.wait_for(poll_interval) != std::future_status::ready) {
        if (should_stop_ && should_stop_()) stopped_ = true;
      }
    }
    in_parallel_loop_ = false;
  } else {
    take_items();
  }
  failure.rethrow();
  if (reports) progress_(stage, count, count);
}

int available_threads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace face
