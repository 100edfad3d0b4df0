#include "store/people/sorting.h"

#include <algorithm>

#include "methods/clustering/linkage.h"
#include "store/db/schema.h"
#include "store/people/subjects.h"
#include "support/sorted.h"

namespace face::store {
namespace {

using PersonByFace = std::vector<std::optional<size_t>>;

PersonByFace link(Session& session, StoredFaces& stored, const Likening& likening) {
  Job job = session.job();
  const auto threshold = static_cast<float>(likening.threshold.value_or(default_link_threshold));
  return methods::link_faces(std::move(stored.faces), stored.people.size(), threshold, job);
}

// Nobody can join an unusable face, so one that was left alone gets another try with each new lot.
void reopen_loners(StoredFaces& stored) {
  std::vector<size_t> counts(stored.people.size());
  for (const methods::GroupedFace& face : stored.faces) {
    if (face.person) ++counts[*face.person];
  }
  for (methods::GroupedFace& face : stored.faces) {
    if (face.person && !face.is_usable && counts[*face.person] == 1 &&
        is_provisional(stored.people[*face.person])) {
      face.person.reset();
    }
  }
}

// `before` and `after` are each face's person. Another connection may have labelled a face since
// they were read, and its word stands.
Assigned store_people(Database& database, StoredFaces& stored, const PersonByFace& before,
                      const PersonByFace& after) {
  const size_t known = stored.people.size();
  std::vector<std::string>& names = stored.people;
  Assigned assigned;
  const auto name_of = [&](size_t i, size_t person) -> const std::string& {
    if (person >= names.size()) names.resize(person + 1);
    if (names[person].empty()) {
      names[person] = provisional_name(database, stored.ids[i]);
      ++assigned.new_people;
    }
    return names[person];
  };
  for (size_t i = 0; i < stored.ids.size(); ++i) {
    const std::optional<size_t> person = after[i];
    if (!person) ++assigned.without_face;
    if (before[i] || !person) continue;
    database.run("UPDATE main.face_images SET subject = ?2 WHERE id = ?1 AND subject IS NULL",
                 stored.ids[i], name_of(i, *person));
    ++(*person < known ? assigned.joined : assigned.grouped);
  }
  for (size_t i = 0; i < stored.ids.size(); ++i) {
    const std::optional<size_t> loner = before[i];
    const std::optional<size_t> person = after[i];
    if (!loner || !person || person == loner || *person >= names.size() || names[*person].empty())
      continue;
    merge_subjects(database, names[*loner], names[*person]);
    ++(*person < known ? assigned.joined : assigned.grouped);
  }
  return assigned;
}

}  // namespace

std::vector<Clustered> cluster_images(Session& session, std::vector<int64_t> ids,
                                      const Likening& likening) {
  sort_unique(ids);
  Snapshot snapshot(session);
  snapshot.expect_ids();
  if (ids.empty()) return {};
  StoredFaces stored = read_faces(snapshot, *embedding_model(snapshot, likening), std::move(ids));
  stored.people.clear();
  for (methods::GroupedFace& face : stored.faces) face.person.reset();
  std::vector<Clustered> rows;
  for (const std::optional<size_t> person : link(session, stored, likening)) {
    rows.push_back(
        {stored.ids[rows.size()], person ? std::optional<int64_t>(*person + 1) : std::nullopt});
  }
  return rows;
}

Assigned assign_faces(Session& session, const Likening& likening) {
  Database& database = session.database;
  prepare_to_write(database);
  StoredFaces stored;
  {
    // Ended before the write, so that the host's busy handler can wait for the lock.
    Snapshot snapshot(session);
    const auto model = embedding_model(snapshot, likening);
    if (!database.exists("SELECT 1 FROM main.face_images WHERE subject IS NULL")) return {};
    stored = read_faces(snapshot, *model,
                        database.integers("SELECT id FROM main.face_images ORDER BY id"), true);
  }
  PersonByFace before(stored.faces.size());
  std::ranges::transform(stored.faces, before.begin(), &methods::GroupedFace::person);
  reopen_loners(stored);
  const PersonByFace after = link(session, stored, likening);
  Assigned assigned;
  write(database, [&] { assigned = store_people(database, stored, before, after); });
  return assigned;
}

}  // namespace face::store
