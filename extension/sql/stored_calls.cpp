#include "sql/stored_calls.h"

#include <algorithm>
#include <cctype>

#include "support/unicode.h"

namespace face::sql {
namespace {

// Errs towards finding a call: any word after a CHECK that a bracket or a comment follows.
void add_calls(std::string_view definition, std::set<std::string>& names) {
  const std::string sql = lower_case(definition);
  constexpr std::string_view word = "abcdefghijklmnopqrstuvwxyz0123456789_";
  constexpr std::string_view gap =
      " \t\n\v\f\r\"'`]\xEF\xBB\xBF";  // SQLite skips a byte-order mark
  for (size_t start = sql.find("check"); start < sql.size();) {
    const size_t end = std::min(sql.find_first_not_of(word, start), sql.size());
    const std::string_view rest =
        std::string_view(sql).substr(std::min(sql.find_first_not_of(gap, end), sql.size()));
    if (rest.starts_with("(") || rest.starts_with("/*") || rest.starts_with("--"))
      names.insert(sql.substr(start, end - start));
    start = sql.find_first_of(word, end);
  }
}

}  // namespace

void StoredCalls::refuse(store::Database& database, const std::string& function) {
  for (const std::string& schema : database.schemas()) {
    if (!database.is_reading(schema)) continue;
    const std::string table = store::quoted_name(schema) + ".sqlite_schema";
    // It reads nothing, and only tells whether the schema has changed since this function last
    // asked.
    store::Statement probe =
        database.query(fmt::format("SELECT '{}' FROM {} WHERE 0", function, table));
    probe.run();
    if (probe.is_newly_compiled() || !by_schema_.contains(schema)) {
      by_schema_.erase(schema);
      std::set<std::string> names;
      for (const std::string& sql : database.strings(fmt::format(
               "SELECT sql FROM {} WHERE lower(type) NOT IN ('trigger', 'view', 'index')",
               table))) {
        add_calls(sql, names);
      }
      by_schema_[schema] = std::move(names);
    }
    if (by_schema_[schema].contains(function)) {
      throw Error("unsafe use of {}() in a CHECK constraint of the database {}", function,
                  quote(schema));
    }
  }
}

}  // namespace face::sql
