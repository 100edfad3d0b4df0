// Holds one read transaction open, so that everything read while it lives is consistent, and brings
// the cache up to date with it. Whatever needs either takes a Snapshot.
//
// Triggers replace face_state.token on every change. It rolls back with the data and is seen across
// processes, so reading it at each call is enough to never use anything stale.
#pragma once

#include <memory>

#include "store/db/cache.h"
#include "store/db/session.h"

struct sqlite3_blob;

namespace face::store {

class Snapshot {
 public:
  // Throws Error if the database has no face tables, or ones of another format.
  explicit Snapshot(Session& session);
  Snapshot(const Snapshot&) = delete;

  // Again, since the host's own statements may have written meanwhile. Costs about 20 ns.
  void synchronise();

  // Call it before taking a number from the user for an image id.
  void expect_ids();

  // In bytes.
  size_t budget(Cache::Share share) const { return (session.config.cache_megabytes << 17) * share; }

  // So that nothing of a person who was forgotten stays in memory.
  void empty_cache();

  Session& session;
  Database& database;
  Cache& cache;

 private:
  void open();
  void drop_what_changed();
  void drop_models();

  std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> token_;
  bool expects_ids_ = false;
};

}  // namespace face::store
