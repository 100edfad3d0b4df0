#include "store/people/subjects.h"

#include "store/db/schema.h"
#include "store/images/images.h"
#include "store/images/subjects.h"

namespace face::store {
namespace {

constexpr std::string_view provisional_prefix = "unnamed-";

bool has_subject(Database& database, std::string_view name) {
  return database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", name);
}

// The spelling under which that person is, or will be, stored.
std::string checked_name(Database& database, std::string_view name) {
  std::string spelling = subject_named(database, name);
  if (spelling.empty()) throw Error("the subject is empty; expected a name");
  return spelling;
}

// Otherwise deleting the old name would fail, or take the user's own rows with it.
void repoint_foreign_keys(Database& database, const std::string& subject, const std::string& into) {
  std::vector<std::string> updates;
  for (Statement keys = database.query(
           "SELECT own.name, key.\"from\" FROM main.sqlite_schema AS own,"
           " pragma_foreign_key_list(own.name, 'main') AS key WHERE own.type = 'table'"
           " AND lower(key.\"table\") = 'face_subjects'"
           " AND lower(coalesce(key.\"to\", 'name')) = 'name'");
       keys.step();) {
    updates.push_back(fmt::format("UPDATE OR ABORT main.{0} SET {1} = ?2 WHERE {1} = ?1",
                                  quoted_name(keys.text(0)), quoted_name(keys.text(1))));
  }
  for (const std::string& update : updates) database.run(update, subject, into);
}

}  // namespace

bool is_provisional(std::string_view subject) {
  return subject.starts_with(provisional_prefix) && subject.size() > provisional_prefix.size() &&
         subject.find_first_not_of("0123456789-", provisional_prefix.size()) ==
             std::string_view::npos;
}

std::string provisional_name(Database& database, int64_t image_id) {
  const std::string plain = fmt::format("{}{}", provisional_prefix, image_id);
  std::string name = plain;
  for (int number = 2; has_subject(database, name); ++number)
    name = fmt::format("{}-{}", plain, number);
  return name;
}

void require_subject(Database& database, std::string_view name) {
  if (!has_subject(database, name)) throw Error("no subject is named {}", quote(name));
}

void rename_subject(Database& database, const std::string& old_name, const std::string& new_name) {
  write(database, [&] {
    const std::string subject = checked_name(database, old_name);
    const std::string name = checked_name(database, new_name);
    require_subject(database, subject);
    if (name != subject && has_subject(database, name)) {
      throw Error("a subject is already named {}; if they are one person, merge them", quote(name));
    }
    database.run("UPDATE main.face_subjects SET name = ?2 WHERE name = ?1", subject, name);
  });
}

int64_t merge_subjects(Database& database, const std::string& name, const std::string& into_name) {
  int64_t moved = 0;
  write(database, [&] {
    const std::string subject = checked_name(database, name);
    const std::string into = checked_name(database, into_name);
    require_subject(database, subject);
    require_subject(database, into);
    if (subject == into) return;
    moved = database.integers("SELECT count(*) FROM main.face_images WHERE subject = ?1", subject)
                .front();
    database.run(
        "UPDATE main.face_subjects AS own"
        " SET attributes = json_patch(other.attributes, own.attributes)"
        " FROM main.face_subjects AS other"
        " WHERE own.name = ?2 AND other.name = ?1 AND other.attributes <> '{}'",
        subject, into);
    database.run("INSERT INTO main.face_subject_renamed VALUES (?1, ?2)", subject, into);
    repoint_foreign_keys(database, subject, into);
    database.run("DELETE FROM main.face_subjects WHERE name = ?1", subject);
  });
  return moved;
}

std::string move_face(Database& database, int64_t image_id,
                      const std::optional<std::string>& subject) {
  std::string name;
  write(database, [&] {
    const std::string before = read_image(database, image_id).subject;
    name = subject ? checked_name(database, *subject) : provisional_name(database, image_id);
    database.run("UPDATE main.face_images SET subject = ?2 WHERE id = ?1", image_id, name);
    if (is_provisional(before) &&
        !database.exists("SELECT 1 FROM main.face_images WHERE subject = ?1", before)) {
      merge_subjects(database, before, name);
    }
  });
  return name;
}

}  // namespace face::store
