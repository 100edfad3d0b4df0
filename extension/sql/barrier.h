// The one place where exceptions become SQLite errors. One that escaped would abort the host.
#pragma once

#include "store/db/sqlite.h"

namespace face::sql {

// Inside a catch block: the code for the exception in flight, and "<function>: <cause>" in memory
// from sqlite3_malloc.
int translate_exception(const char* function, char** message) noexcept;

// Runs `body`. If it throws, replaces *message and returns the error's code.
template <typename Body>
int guard(const char* function, char** message, Body&& body) noexcept {
  try {
    body();
    return SQLITE_OK;
  } catch (...) {
    return translate_exception(function, message);
  }
}

// Runs `body`. If it throws, makes that the call's error and returns false.
template <typename Body>
bool guard(const char* function, sqlite3_context* context, Body&& body) noexcept {
  char* message = nullptr;
  const int code = guard(function, &message, body);
  if (code == SQLITE_OK) return true;
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  sqlite3_result_error_code(context, code);
  sqlite3_free(message);
  return false;
}

}  // namespace face::sql
