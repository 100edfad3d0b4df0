#include "sql/call.h"

#include <map>
#include <mutex>

namespace face::sql {
namespace {

std::string_view text_in(sqlite3_value* value) {
  const auto* data = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {data, static_cast<size_t>(sqlite3_value_bytes(value))};
}

}  // namespace

bool Arguments::any_null() const {
  for (size_t index = 0; index < values_.size(); ++index) {
    if (has(index) && is_null(index)) return true;
  }
  return false;
}

std::string_view Arguments::text(size_t index, std::string_view name) const {
  if (type(index) != Type::text) reject(index, name, "text");
  return text_in(values_[index]);
}

std::string_view Arguments::label(size_t index, std::string_view name) const {
  return type(index) == Type::integer ? text_in(values_[index]) : text(index, name);
}

ByteView Arguments::blob(size_t index, std::string_view name) const {
  if (type(index) != Type::blob) reject(index, name, "a blob");
  const auto* data = static_cast<const uint8_t*>(sqlite3_value_blob(values_[index]));
  return {data, static_cast<size_t>(sqlite3_value_bytes(values_[index]))};
}

Options Arguments::options(size_t index) const {
  return has(index) && !is_null(index) ? Options::parse(text(index, "options")) : Options();
}

void Arguments::reject(size_t index, std::string_view name, std::string_view expected) const {
  std::string value = "NULL";
  if (type(index) == Type::blob) {
    value = fmt::format("a blob of {} bytes", sqlite3_value_bytes(values_[index]));
  } else if (type(index) == Type::text) {
    value = "the text " + quote(text_in(values_[index]));
  } else if (!is_null(index)) {
    value = text_in(values_[index]);
  }
  throw Error("{} is {}; expected {}", name, value, expected);
}

// A null pointer would give NULL, so empty values point at something.
void Result::set(std::string_view text) const {
  sqlite3_result_text64(context_, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void Result::set(const JsonText& json) const {
  set(json.text);
  sqlite3_result_subtype(context_, 'J');
}

void Result::set(ByteView blob) const {
  sqlite3_result_blob64(context_, blob.empty() ? "" : text_of(blob).data(), blob.size(),
                        SQLITE_TRANSIENT);
}

void Result::set(Bytes&& blob) const {
  if (blob.empty()) return set(ByteView());
  // SQLite's destructor is told only the data's address, so the vectors are kept by that.
  static std::mutex mutex;
  static std::map<const void*, Bytes> lent;
  const ByteView view = blob;
  {
    const std::lock_guard lock(mutex);
    lent.emplace(view.data(), std::move(blob));
  }
  sqlite3_result_blob64(context_, view.data(), view.size(), [](void* data) {
    const std::lock_guard lock(mutex);
    lent.erase(data);
  });
}

}  // namespace face::sql
