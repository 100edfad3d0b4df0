#include "training/memo.h"

#include <chrono>

namespace face::methods {

const void* Memo::find(const Key& key, const std::function<std::shared_ptr<const void>()>& make,
                       Job& job) {
  std::unique_lock table(mutex_);
  Entry& entry = entries_[key];
  table.unlock();

  // The waiting thread may be the only one that can hear an interrupt.
  std::unique_lock computing(entry.computing, std::defer_lock);
  while (!computing.try_lock_for(std::chrono::milliseconds(20))) job.check();
  if (!entry.result) entry.result = make();
  return entry.result.get();
}

}  // namespace face::methods
