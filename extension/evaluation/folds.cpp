#include "evaluation/folds.h"

#include <set>

namespace face::evaluation {
namespace {

FoldSplit read_trials(Database& database, const ProtocolFold& fold, std::string_view split) {
  const auto with_role = [&](std::string_view role) {
    return database.integers(
        "SELECT image_id FROM main.face_protocol_images"
        " WHERE (protocol, fold, split, role) = (?1, ?2, ?3, ?4) ORDER BY image_id",
        fold.protocol, fold.name, split, role);
  };
  FoldSplit trials{std::string(split), with_role("gallery"), with_role("probe")};
  trials.enrolled = trials.gallery;

  std::set<int64_t> gallery;
  std::set<int64_t> probes;
  for (Statement rows = database.query(
           "SELECT probe_id, gallery_id FROM main.face_protocol_pairs"
           " WHERE (protocol, fold, split) = (?1, ?2, ?3) ORDER BY probe_id, gallery_id",
           fold.protocol, fold.name, split);
       rows.step();) {
    trials.listed.emplace_back(rows.integer(0), rows.integer(1));
    probes.insert(rows.integer(0));
    gallery.insert(rows.integer(1));
  }
  if (!trials.listed.empty()) {
    trials.gallery.assign(gallery.begin(), gallery.end());
    trials.probes.assign(probes.begin(), probes.end());
  }
  return trials;
}

}  // namespace

std::string subject_of(Database& database, int64_t id) {
  const auto subjects =
      database.strings("SELECT subject FROM main.face_images WHERE id = ?1 AND subject <> ''", id);
  if (subjects.empty())
    throw Error("image {} is in the protocol, and its subject is not known", id);
  return subjects.front();
}

std::set<std::string> subjects_of(Database& database, const std::vector<int64_t>& ids) {
  std::set<std::string> subjects;
  for (const int64_t id : ids) subjects.insert(subject_of(database, id));
  return subjects;
}

std::vector<std::string> fold_names(Database& database, std::string_view protocol) {
  if (!database.exists("SELECT 1 FROM main.face_protocols WHERE name = ?1", protocol)) {
    const auto names = database.strings("SELECT name FROM main.face_protocols ORDER BY name");
    throw Error("no protocol is named {}; stored protocols: {}", quote(protocol), quote(names));
  }
  if (database.exists("SELECT 1 FROM main.face_protocol_templates WHERE protocol = ?1", protocol)) {
    throw Error(
        "protocol {} groups images into templates, which this version stores but does not score",
        quote(protocol));
  }
  std::vector<std::string> folds = database.strings(
      "SELECT fold FROM (SELECT DISTINCT fold FROM main.face_protocol_pairs WHERE protocol = ?1"
      " UNION SELECT fold FROM main.face_protocol_images WHERE protocol = ?1 AND role <> 'world'"
      " GROUP BY fold, split HAVING count(DISTINCT role) = 2) ORDER BY length(fold), fold",
      protocol);
  if (folds.empty()) {
    throw Error("protocol {} has no trials: no fold has both gallery and probe images, or pairs",
                quote(protocol));
  }
  return folds;
}

ProtocolFold read_fold(Database& database, std::string_view protocol, std::string_view name) {
  ProtocolFold fold{std::string(protocol), std::string(name)};
  fold.closed_set =
      database.exists("SELECT 1 FROM main.face_protocols WHERE name = ?1 AND closed_set", protocol);
  fold.world = database.integers(
      "SELECT DISTINCT image_id FROM main.face_protocol_images"
      " WHERE protocol = ?1 AND fold = ?2 AND role = 'world' ORDER BY image_id",
      protocol, name);
  for (const std::string_view split : {"dev", "eval"}) {
    FoldSplit trials = read_trials(database, fold, split);
    if (!trials.gallery.empty() && !trials.probes.empty()) fold.splits.push_back(std::move(trials));
  }
  return fold;
}

}  // namespace face::evaluation
