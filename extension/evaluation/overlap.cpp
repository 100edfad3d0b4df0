#include "evaluation/overlap.h"

#include <algorithm>

#include "store/models/models.h"

namespace face::evaluation {
namespace {

// A photo may show several people, so it is one face only together with its subject.
struct Face {
  std::string subject;
  std::string photo;  // the fingerprint of the original
};

Face face_of(Database& database, const Originals& originals, int64_t id) {
  return {
      subject_of(database, id),
      database.strings("SELECT fingerprint FROM main.face_images WHERE id = ?1", originals.of(id))
          .at(0)};
}

struct Learnt : Overlap {
  std::string name;
  bool is_model = false;
  std::set<std::pair<std::string, std::string>> faces;  // of a world set

  bool has(const Face& face) const {
    return is_model ? photos.contains(face.photo) : faces.contains({face.subject, face.photo});
  }
};

Learnt learnt_by(Database& database, const Originals& originals, const std::string& model) {
  const auto subjects = store::trained_subjects(database, model);
  Learnt learnt{
      {{subjects.begin(), subjects.end()}}, "the training set of model " + quote(model), true};
  for (Statement rows = database.query(
           "SELECT fingerprint, image_id FROM main.face_trained_on WHERE model = ?1", model);
       rows.step();) {
    const int64_t original = originals.of(rows.integer(1));
    learnt.photos.insert(original == rows.integer(1)
                             ? rows.string(0)
                             : face_of(database, originals, original).photo);
  }
  return learnt;
}

Learnt world_of(Database& database, const Originals& originals, const ProtocolFold& fold) {
  Learnt learnt{.name = "the world set"};
  for (const int64_t id : fold.world) {
    const auto [subject, photo] = face_of(database, originals, id);
    learnt.subjects.insert(subject);
    learnt.photos.insert(photo);
    learnt.faces.emplace(subject, photo);
  }
  return learnt;
}

void refuse_learnt_probe(Database& database, const ProtocolFold& fold, const Learnt& learnt,
                         int64_t id) {
  if (database.exists(
          "SELECT 1 FROM main.face_protocol_overlaps WHERE image_id = ?1 AND protocol = ?2", id,
          fold.protocol)) {
    return;
  }
  throw Error(
      "in fold {} of protocol {}, the photo of the probe {} is also in {}; even a closed-set "
      "protocol may not be trained on its probes",
      quote(fold.name), quote(fold.protocol),
      quote(database.strings("SELECT name FROM main.face_images WHERE id = ?1", id)), learnt.name);
}

void add_overlap(Database& database, const ProtocolFold& fold, const Originals& originals,
                 const Learnt& learnt, Overlap& shared) {
  if (learnt.subjects.empty() && learnt.photos.empty()) return;
  for (const FoldSplit& trials : fold.splits) {
    for (const int64_t id : trials.images()) {
      const Face face = face_of(database, originals, id);
      const bool shares_subject = learnt.subjects.contains(face.subject);
      if (shares_subject) shared.subjects.insert(face.subject);
      if (learnt.photos.contains(face.photo)) shared.photos.insert(face.photo);
      if (!fold.closed_set && (shares_subject || learnt.has(face))) {
        throw Error(
            "in fold {} of protocol {}, subject {} is in both {} and the {} set, which would "
            "flatter the error rates; if that is meant, set closed_set = 1 in face_protocols",
            quote(fold.name), quote(fold.protocol), quote(face.subject), learnt.name,
            trials.split == "dev" ? "development" : "evaluation");
      }
      if (learnt.has(face) && std::ranges::binary_search(trials.probes, id))
        refuse_learnt_probe(database, fold, learnt, id);
    }
  }
}

}  // namespace

Overlap checked_overlap(Database& database, const ProtocolFold& fold, const Originals& originals,
                        const std::optional<std::string>& model, bool uses_cohort) {
  Overlap shared;
  if (model) add_overlap(database, fold, originals, learnt_by(database, originals, *model), shared);
  if (!model || uses_cohort)
    add_overlap(database, fold, originals, world_of(database, originals, fold), shared);
  return shared;
}

}  // namespace face::evaluation
