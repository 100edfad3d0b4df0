// Everything that the extension keeps for one connection.
#pragma once

#include <cstddef>
#include <memory>

#include "store/db/database.h"
#include "support/job.h"

namespace face::store {

struct Config {
  int threads = available_threads();
  size_t cache_megabytes = 1024;  // templates, chips and search blocks kept in memory
  bool unknown_networks = false;
  bool store_templates = true;  // whether a search saves the templates that it had to compute
};

struct Cache;
class Snapshot;

struct Session {
  explicit Session(sqlite3* handle);

  // A job on this connection's threads, which stops when the host interrupts the connection.
  Job job();

  Database database;
  Config config;
  Job::Progress progress;       // the command line's progress bar
  Job::ShouldStop should_stop;  // and its Ctrl-C, which may come between statements

 private:
  friend class Snapshot;  // which alone can say that the cache is true
  std::shared_ptr<Cache> cache_;
};

}  // namespace face::store
