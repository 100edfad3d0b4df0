#include "store/db/row_inserter.h"

#include <fmt/format.h>

namespace face::store {
namespace {

std::string repeated(std::string_view text, size_t times) {
  return fmt::to_string(fmt::join(std::vector<std::string_view>(times, text), ", "));
}

}  // namespace

RowInserter::RowInserter(Database& database, std::string_view table,
                         const std::vector<std::string_view>& columns)
    : statement_(database.prepare(
          fmt::format("INSERT INTO main.{} ({}) SELECT * FROM (VALUES {}) WHERE +column1 NOTNULL",
                      table, fmt::join(columns, ", "),
                      repeated('(' + repeated("?", columns.size()) + ')', rows_per_statement)))),
      columns_(columns.size()) {}

// Fills the last batch with rows of NULL, which the statement skips.
void RowInserter::flush() {
  if (waiting_ == 0) return;
  for (size_t cell = waiting_ * columns_; cell < rows_per_statement * columns_; ++cell)
    statement_.bind_more(std::nullopt);
  waiting_ = 0;
  statement_.run();
}

}  // namespace face::store
