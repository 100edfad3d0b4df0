#include "tests/fuzz/host.h"

#include <algorithm>

#include <sqlite3.h>

#include "support/error.h"
#include "support/files.h"

namespace face::fuzz {
namespace {

// Nothing catches this error, so the fuzzer reports it.
void require(sqlite3* database, int status) {
  if (status != SQLITE_OK) throw Error("the fuzzer's own SQL: {}", sqlite3_errmsg(database));
}

void execute(sqlite3* database, const char* sql) {
  require(database, sqlite3_exec(database, sql, nullptr, nullptr, nullptr));
}

sqlite3* open_copy() {
  static Bytes content = read_file("fuzz.db");
  const auto size = static_cast<int64_t>(content.size());
  content.resize(content.size() + (64 << 20));  // room for what the statements write

  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  require(database, sqlite3_deserialize(database, "main", content.data(), size,
                                        static_cast<int64_t>(content.size()), 0));
  require(database, sqlite3_enable_load_extension(database, 1));
  require(database, sqlite3_load_extension(database, FACE_EXTENSION, nullptr, nullptr));
  execute(database, "SELECT face_config('threads', 1)");
  return database;
}

sqlite3* connection() {
  static sqlite3* const database = open_copy();
  return database;
}

void bind(sqlite3_stmt* statement, int index, const Argument& argument) {
  if (const auto* text = std::get_if<std::string_view>(&argument)) {
    sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  } else {
    const ByteView blob = std::get<ByteView>(argument);
    sqlite3_bind_blob64(statement, index, blob.data(), blob.size(), SQLITE_STATIC);
  }
}

}  // namespace

void attempt(std::initializer_list<const char*> statements,
             std::initializer_list<Argument> arguments) {
  sqlite3* const database = connection();
  execute(database, "BEGIN");
  for (const char* sql : statements) {
    sqlite3_stmt* statement = nullptr;
    require(database, sqlite3_prepare_v2(database, sql, -1, &statement, nullptr));
    const int used = std::min<int>(sqlite3_bind_parameter_count(statement), arguments.size());
    for (int i = 0; i < used; ++i) bind(statement, i + 1, arguments.begin()[i]);
    while (sqlite3_step(statement) == SQLITE_ROW) continue;
    sqlite3_finalize(statement);
  }
  if (sqlite3_get_autocommit(database) == 0) execute(database, "ROLLBACK");
}

}  // namespace face::fuzz

// libFuzzer follows the coverage only of libraries that are loaded before its first input.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  face::fuzz::connection();
  return 0;
}
