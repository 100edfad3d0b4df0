#include "store/cache.h"

#include "store/schema.h"
#include "store/sqlite.h"

namespace face::store {
namespace {

void drop_what_changed(Session& session) {
  Cache& cache = *session.cache;
  Statement state =
      session.database.query("SELECT format, images_stamp, models_stamp FROM main.face_state");
  if (!state.step() || state.integer(0) != schema_format) require_schema(session.database);

  cache.last_choice = {};
  cache.default_models.clear();
  if (state.integer(1) != cache.images_stamp) ++cache.images_epoch;
  if (state.integer(2) != cache.models_stamp ||
      cache.unknown_networks != session.settings.unknown_networks) {
    cache.models.clear();
    cache.detector.reset();
    cache.templates.clear();
    cache.galleries.clear();
  }
  cache.images_stamp = state.integer(1);
  cache.models_stamp = state.integer(2);
  cache.unknown_networks = session.settings.unknown_networks;
}

}  // namespace

Snapshot::Snapshot(Session& session) : session_(session), token_(nullptr, sqlite3_blob_close) {
  open();
  synchronise();
}

void Snapshot::open() {
  sqlite3_blob* handle = nullptr;
  const int code =
      sqlite3_blob_open(session_.database.handle(), "main", "face_state", "token", 1, 0, &handle);
  if (code == SQLITE_ERROR) {
    require_schema(session_.database);
    throw Error("the table face_state is damaged");
  }
  session_.database.check(code);
  token_.reset(handle);
}

void Snapshot::synchronise() {
  uint64_t token = 0;
  // Updating the row expires the handle.
  if (sqlite3_blob_read(token_.get(), &token, sizeof token, 0) != SQLITE_OK) {
    open();
    session_.database.check(sqlite3_blob_read(token_.get(), &token, sizeof token, 0));
  }
  Cache& cache = *session_.cache;
  if (token == cache.token && cache.unknown_networks == session_.settings.unknown_networks) return;
  drop_what_changed(session_);
  cache.token = token;
}

}  // namespace face::store
