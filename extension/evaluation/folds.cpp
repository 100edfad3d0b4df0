#include "evaluation/folds.h"

#include <algorithm>
#include <set>

#include "evaluation/protocol.h"
#include "support/sorted.h"

namespace face::evaluation {
namespace {

[[noreturn]] void fail_without_subject(int64_t id) {
  throw Error("image {} is in the protocol, and its subject is not known", id);
}

void share_weights(Sample& sample, const std::vector<std::string>& media) {
  std::map<std::string_view, int> frames;
  for (const std::string& video : media) ++frames[video];
  for (const std::string& video : media)
    sample.weights.push_back(video.empty() ? 1 : 1.0 / frames[video]);
}

std::vector<Sample> read_templates(Database& database, const ProtocolFold& fold,
                                   std::string_view split, std::string_view role) {
  Statement rows = database.query(
      "SELECT template, id, subject, pose, media FROM main.face_protocol_templates"
      " JOIN main.face_images ON id = image_id"
      " WHERE (protocol, fold, split, role) = (?1, ?2, ?3, ?4) ORDER BY template, image_id",
      fold.protocol, fold.name, split, role);
  std::vector<Sample> templates;
  for (bool more = rows.step(); more;) {
    Sample& sample = templates.emplace_back(Sample{rows.string(0), rows.string(2), rows.string(3)});
    std::vector<std::string> media;
    for (; more && rows.text(0) == sample.name; more = rows.step()) {
      if (rows.text(2).empty()) fail_without_subject(rows.integer(1));
      if (rows.text(2) != sample.subject) {
        throw Error("template {} of protocol {} has images of both {} and {}", quote(sample.name),
                    quote(fold.protocol), quote(sample.subject), quote(rows.text(2)));
      }
      if (rows.text(3) != sample.pose) sample.pose.clear();
      sample.images.push_back(rows.integer(1));
      media.push_back(rows.string(4));
    }
    share_weights(sample, media);
  }
  return templates;
}

std::vector<int64_t> images_of(const std::vector<Sample>& samples) {
  std::vector<int64_t> ids;
  for (const Sample& sample : samples) ids.append_range(sample.images);
  sort_unique(ids);
  return ids;
}

// Steps from each listed probe to the next in the index. The gallery's are checked as they are met.
void check_listed_probes(Database& database, const ProtocolFold& fold, const FoldSplit& trials) {
  const std::vector<std::string> unknown = database.strings(
      R"(WITH RECURSIVE listed(name) AS (
           SELECT '' UNION ALL
           SELECT (SELECT min(probe_template) FROM main.face_protocol_template_pairs
                   WHERE protocol = ?1 AND fold = ?2 AND split = ?3 AND probe_template > name)
           FROM listed WHERE name NOTNULL)
         SELECT name FROM listed WHERE name <> '' AND NOT EXISTS (
           SELECT 1 FROM main.face_protocol_templates
           WHERE (protocol, fold, split, role, template) = (?1, ?2, ?3, 'probe', name)) LIMIT 1)",
      fold.protocol, fold.name, trials.split);
  if (unknown.empty()) return;
  throw Error("protocol {} lists a trial of {}, which is none of its probe templates",
              quote(fold.protocol), quote(unknown.front()));
}

FoldSplit with_templates(Database& database, const ProtocolFold& fold, FoldSplit trials) {
  trials.gallery_templates = read_templates(database, fold, trials.split, "gallery");
  trials.probe_templates = read_templates(database, fold, trials.split, "probe");
  if (trials.gallery_templates.empty() && trials.probe_templates.empty()) return trials;
  if (!trials.gallery.empty() || !trials.probes.empty()) {
    throw Error(
        "fold {} of protocol {} has both templates and single images; make each of those a "
        "template of its own",
        quote(fold.name), quote(fold.protocol));
  }
  check_listed_probes(database, fold, trials);
  trials.gallery = images_of(trials.gallery_templates);
  trials.probes = images_of(trials.probe_templates);
  return trials;
}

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
  return with_templates(database, fold, std::move(trials));
}

}  // namespace

std::string subject_of(Database& database, int64_t id) {
  const auto subjects =
      database.strings("SELECT subject FROM main.face_images WHERE id = ?1 AND subject <> ''", id);
  if (subjects.empty()) fail_without_subject(id);
  return subjects.front();
}

std::set<std::string> subjects_of(Database& database, const std::vector<int64_t>& ids) {
  std::set<std::string> subjects;
  for (const int64_t id : ids) subjects.insert(subject_of(database, id));
  return subjects;
}

std::vector<Sample> samples_of(Database& database, const std::vector<int64_t>& ids) {
  std::vector<Sample> samples;
  samples.reserve(ids.size());
  Statement row = database.prepare("SELECT subject, pose FROM main.face_images WHERE id = ?1");
  for (const int64_t id : ids) {
    if (!row.bind(id).step() || row.text(0).empty()) fail_without_subject(id);
    samples.push_back({"", row.string(0), row.string(1), {id}, {1}});
  }
  return samples;
}

Originals::Originals(Database& database) {
  for (Statement rows = database.query(
           "SELECT copy.id, original.id FROM main.face_images AS copy"
           " CROSS JOIN main.face_images AS original"
           " ON original.name = iif(json_valid(copy.attributes), copy.attributes, '{}') ->> ?1"
           " WHERE instr(copy.attributes, ?1)",
           std::string_view(copy_attribute));
       rows.step();) {
    originals_[rows.integer(0)] = rows.integer(1);
  }
}

std::vector<std::string> fold_names(Database& database, std::string_view protocol) {
  if (!database.exists("SELECT 1 FROM main.face_protocols WHERE name = ?1", protocol)) {
    const auto names = database.strings("SELECT name FROM main.face_protocols ORDER BY name");
    throw Error("no protocol is named {}; stored protocols: {}", quote(protocol), quote(names));
  }
  std::vector<std::string> folds = database.strings(
      "SELECT fold FROM (SELECT DISTINCT fold FROM main.face_protocol_pairs WHERE protocol = ?1"
      " UNION SELECT fold FROM main.face_protocol_images WHERE protocol = ?1 AND role <> 'world'"
      " GROUP BY fold, split HAVING count(DISTINCT role) = 2"
      " UNION SELECT DISTINCT fold FROM main.face_protocol_templates WHERE protocol = ?1)"
      " ORDER BY length(fold), fold",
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
