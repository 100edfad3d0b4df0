// Results that are computed once, by whichever thread asks first.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>
#include <vector>

#include "support/job.h"

namespace face::methods {

class Memo {
 public:
  using Key = std::pair<std::type_index, std::vector<double>>;

  // The result of make(), which lives as long as the memo. make() may ask for other keys.
  const void* find(const Key& key, const std::function<std::shared_ptr<const void>()>& make,
                   Job& job);

 private:
  struct Entry {
    std::timed_mutex computing;
    std::shared_ptr<const void> result;
  };

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace face::methods
