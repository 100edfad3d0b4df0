#include "evaluation/overlap.h"

#include "store/models/models.h"

namespace face::evaluation {
namespace {

std::string fingerprint_of(Database& database, int64_t id) {
  return database.strings("SELECT fingerprint FROM main.face_images WHERE id = ?1", id).at(0);
}

Overlap learnt_from(Database& database, const ProtocolFold& fold,
                    const std::optional<std::string>& model) {
  if (model) {
    const auto subjects = store::trained_subjects(database, *model);
    const auto photos =
        database.strings("SELECT fingerprint FROM main.face_trained_on WHERE model = ?1", *model);
    return {{subjects.begin(), subjects.end()}, {photos.begin(), photos.end()}};
  }
  Overlap world{subjects_of(database, fold.world)};
  for (const int64_t id : fold.world) world.photos.insert(fingerprint_of(database, id));
  return world;
}

}  // namespace

Overlap checked_overlap(Database& database, const ProtocolFold& fold,
                        const std::optional<std::string>& model) {
  const Overlap learnt = learnt_from(database, fold, model);
  Overlap shared;
  for (const FoldSplit& trials : fold.splits) {
    for (const int64_t id : trials.images()) {
      const std::string subject = subject_of(database, id);
      const std::string photo = fingerprint_of(database, id);
      if (learnt.subjects.contains(subject)) shared.subjects.insert(subject);
      if (learnt.photos.contains(photo)) shared.photos.insert(photo);
      if (fold.closed_set || (shared.subjects.empty() && (!model || shared.photos.empty())))
        continue;
      throw Error(
          "in fold {} of protocol {}, subject {} is in both {} and the {} set, which would flatter "
          "the error rates; if that is meant, set closed_set = 1 in face_protocols",
          quote(fold.name), quote(fold.protocol), quote(subject),
          model ? "the training set of model " + quote(*model) : "the world set",
          trials.split == "dev" ? "development" : "evaluation");
    }
  }
  return shared;
}

}  // namespace face::evaluation
