#include "store/people/likeness.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <nlohmann/json.hpp>

#include "store/gallery/gallery.h"
#include "store/gallery/search.h"
#include "support/options.h"

namespace face::store {
namespace {

constexpr size_t duplicates_per_subject = 10;
constexpr size_t candidates_per_photo = 3;
constexpr double doubt_margin = 0.02;  // above the threshold at which a face joins a person

// The more people, the more alike the nearest stranger is.
double duplicate_threshold(size_t people) {
  constexpr double per_tenfold = 0.045;
  constexpr double among_few = 0.42;
  return among_few + per_tenfold * std::log10(std::max<double>(people, 1));
}

std::vector<int64_t> labelled_images(Database& database,
                                     const std::optional<std::string>& gallery) {
  if (gallery) require_gallery(database, *gallery);
  return database.integers(
      "SELECT id FROM main.face_images WHERE subject NOT NULL AND (?1 IS NULL OR id IN"
      " (SELECT image_id FROM main.face_enrolments WHERE gallery = ?1)) ORDER BY id",
      gallery);
}

std::vector<int64_t> enrolled_images(Database& database, const std::string& gallery,
                                     const std::set<std::string>& subjects) {
  return database.integers(
      "SELECT id FROM main.face_images CROSS JOIN main.face_enrolments"
      " ON (gallery, image_id) = (?1, id)"
      " WHERE subject IN (SELECT value FROM json_each(?2)) ORDER BY id",
      gallery, dump_json(subjects));
}

std::vector<methods::FaceGroup> groups_of(const StoredFaces& stored) {
  std::vector<methods::FaceGroup> groups(stored.people.size());
  for (const methods::GroupedFace& face : stored.faces) {
    if (face.person) groups[*face.person].absorb(methods::FaceGroup::of(face));
  }
  return groups;
}

// `subject` is the one whose first image came later.
std::vector<Duplicate> duplicates_among(Session& session, const StoredFaces& stored,
                                        double threshold) {
  methods::LinkSearch search{.probes = std::vector<size_t>(stored.people.size()),
                             .threshold = static_cast<float>(threshold),
                             .most = duplicates_per_subject};
  std::ranges::iota(search.probes, 0);
  Job job = session.job();
  std::vector<Duplicate> duplicates;
  for (const auto& links : find_links(groups_of(stored), search, job)) {
    for (const methods::GroupLink& link : links)
      duplicates.push_back({stored.people[link.probe], stored.people[link.target], link.score});
  }
  std::ranges::stable_sort(duplicates, std::greater(), &Duplicate::score);
  return duplicates;
}

std::optional<double> score_with_others(methods::GroupedFace face,
                                        const methods::FaceGroup& person) {
  const size_t own = face.is_usable ? 1 : 0;
  if (face.vector.empty() || person.usable <= own) return std::nullopt;
  face.is_usable = true;
  const auto alone = methods::FaceGroup::of(std::move(face));
  return (double{alone.score(person)} * person.usable - alone.score(alone) * own) /
         (person.usable - own);
}

// One stranger among a few faces would cast doubt on them all, so the others are not measured
// against a face that is both doubtful and clearly less alike than they are.
void set_strangers_aside(StoredFaces& stored, double threshold) {
  constexpr double clearly = 0.02;
  const std::vector<methods::FaceGroup> groups = groups_of(stored);
  for (methods::GroupedFace& face : stored.faces) {
    if (!face.person || groups[*face.person].usable < 3) continue;
    const methods::FaceGroup& person = groups[*face.person];
    const double usual = (person.score(person) * person.usable - 1.0) / (person.usable - 1);
    if (score_with_others(face, person) < std::min(threshold, usual - clearly))
      face.is_usable = false;
  }
}

}  // namespace

std::vector<Duplicate> find_duplicates(Snapshot& snapshot,
                                       const std::optional<std::string>& gallery,
                                       const Likening& likening) {
  std::vector<int64_t> ids = labelled_images(snapshot.database, gallery);
  const StoredFaces stored =
      read_faces(snapshot, *embedding_model(snapshot, likening), std::move(ids));
  return duplicates_among(snapshot.session, stored,
                          likening.threshold.value_or(duplicate_threshold(stored.people.size())));
}

std::vector<Duplicate> find_look_alikes(Snapshot& snapshot, const Model& model,
                                        const std::string& gallery,
                                        const std::vector<std::string>& newcomers) {
  Database& database = snapshot.database;
  const std::set<std::string> fresh(newcomers.begin(), newcomers.end());
  const std::vector<int64_t> ids = enrolled_images(database, gallery, fresh);
  const std::vector<Operand> probes(ids.begin(), ids.end());
  std::set<std::string> candidates = fresh;
  const size_t lot = probes_per_search(candidates_per_photo);
  for (size_t first = 0; first < probes.size(); first += lot) {
    const auto some = std::span(probes).subspan(first, std::min(lot, probes.size() - first));
    for (const auto& hits : search(snapshot, model, {gallery, candidates_per_photo}, some)) {
      for (const Hit& hit : hits) candidates.insert(hit.subject);
    }
  }
  const std::vector<int64_t> people = database.integers(
      "SELECT count(DISTINCT subject) FROM main.face_enrolments JOIN main.face_images"
      " ON id = image_id WHERE gallery = ?1",
      gallery);
  std::vector<Duplicate> found = duplicates_among(
      snapshot.session, read_faces(snapshot, model, enrolled_images(database, gallery, candidates)),
      duplicate_threshold(people.front()));
  for (Duplicate& pair : found) {
    if (!fresh.contains(pair.subject)) std::swap(pair.subject, pair.other);
  }
  std::erase_if(found, [&](const Duplicate& pair) { return !fresh.contains(pair.subject); });
  return found;
}

std::vector<Fit> measure_fits(Snapshot& snapshot, const std::optional<std::string>& gallery,
                              const Likening& likening) {
  std::vector<int64_t> ids = labelled_images(snapshot.database, gallery);
  StoredFaces stored = read_faces(snapshot, *embedding_model(snapshot, likening), std::move(ids));
  const double threshold = likening.threshold.value_or(default_link_threshold + doubt_margin);
  set_strangers_aside(stored, threshold);
  const std::vector<methods::FaceGroup> groups = groups_of(stored);
  std::vector<Fit> fits;
  for (size_t i = 0; i < stored.faces.size(); ++i) {
    const methods::GroupedFace& face = stored.faces[i];
    if (!face.person) continue;
    const std::optional<double> score = score_with_others(face, groups[*face.person]);
    const char* doubt = face.vector.empty()           ? "no face"
                        : score && *score < threshold ? "unlike the others"
                        : !score && !face.is_usable   ? "too poor to tell"
                                                      : "";
    fits.push_back({stored.ids[i], stored.people[*face.person], score, doubt});
  }
  return fits;
}

}  // namespace face::store
