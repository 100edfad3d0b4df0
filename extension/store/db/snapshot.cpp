#include "store/db/snapshot.h"

#include "store/db/schema.h"
#include "store/db/sqlite.h"

namespace face::store {

Snapshot::Snapshot(Session& session)
    : session(session),
      database(session.database),
      cache(*session.cache_),
      token_(nullptr, sqlite3_blob_close) {
  open();
  synchronise();
}

void Snapshot::open() {
  sqlite3_blob* handle = nullptr;
  const int code =
      sqlite3_blob_open(database.handle(), "main", "face_state", "token", 1, 0, &handle);
  if (code == SQLITE_ERROR) {
    require_schema(database);
    throw Error("the table face_state is damaged");
  }
  database.check(code);
  token_.reset(handle);
}

void Snapshot::synchronise() {
  uint64_t token = 0;
  // Updating the row expires the handle.
  if (sqlite3_blob_read(token_.get(), &token, sizeof token, 0) != SQLITE_OK) {
    open();
    database.check(sqlite3_blob_read(token_.get(), &token, sizeof token, 0));
  }
  if (token == cache.token && cache.unknown_networks == session.config.unknown_networks) return;
  drop_what_changed();
  cache.token = token;
}

void Snapshot::drop_what_changed() {
  Statement state =
      database.query("SELECT format, images_stamp, models_stamp FROM main.face_state");
  if (!state.step() || state.integer(0) != schema_format) require_schema(database);
  cache.last_choice = {};
  cache.default_models.clear();
  cache.thresholds.clear();
  if (state.integer(1) != cache.images_stamp) cache.templates.doubt();
  if (state.integer(2) != cache.models_stamp ||
      cache.unknown_networks != session.config.unknown_networks) {
    drop_models();
  }
  cache.images_stamp = state.integer(1);
  cache.models_stamp = state.integer(2);
  cache.unknown_networks = session.config.unknown_networks;
}

void Snapshot::drop_models() {
  cache.models.clear();
  cache.loaded_models.clear();
  cache.detector.reset();
  cache.templates.clear();
  cache.galleries.clear();
  cache.strangers.clear();
}

void Snapshot::expect_ids() {
  if (!expects_ids_) refuse_attached_ids(database);
  expects_ids_ = true;
}

void Snapshot::empty_cache() {
  synchronise();
  drop_models();
  cache.chips.clear();
  cache.measurements.clear();
}

}  // namespace face::store
