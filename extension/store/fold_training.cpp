#include "store/fold_training.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "store/images.h"
#include "store/training.h"
#include "support/random.h"

namespace face::store {
namespace {

// Of the world's subjects, one in this many scales a fusion where there is no development set.
constexpr size_t set_aside_ratio = 4;

std::string image_field(Database& database, std::string_view sql, int64_t id) {
  Statement row = database.query(sql, id);
  return row.step() ? row.string(0) : "";
}

std::string subject_of(Database& database, int64_t id) {
  return image_field(database, "SELECT subject FROM main.face_images WHERE id = ?1", id);
}

std::vector<int64_t> images_of(const Trials& trials) {
  std::vector<int64_t> ids = trials.gallery;
  ids.insert(ids.end(), trials.probes.begin(), trials.probes.end());
  return ids;
}

// `was_trained_on` is asked about each image of the trials, with its subject.
template <typename Predicate>
void refuse_overlap(Database& database, const Fold& fold, std::string_view trained_set,
                    const Predicate& was_trained_on) {
  if (fold.closed_set) return;
  for (const Trials& trials : fold.splits) {
    for (const int64_t id : images_of(trials)) {
      const std::string subject = subject_of(database, id);
      if (!was_trained_on(id, subject)) continue;
      throw Error(
          "in fold {} of protocol {}, subject {} is in both {} and the {} set, which would flatter "
          "the error rates; if that is meant, set closed_set = 1 in face_protocols",
          quote(fold.name), quote(fold.protocol), quote(subject), trained_set,
          trials.split == "dev" ? "development" : "evaluation");
    }
  }
}

// Nothing if a pose is unknown or only estimated: such a face may go to any view.
std::optional<Json> needed_pairs(Database& database, const Fold& fold) {
  std::set<std::pair<std::string, std::string>> pairs;
  const auto poses_of = [&](const std::vector<int64_t>& ids) {
    std::set<std::string> poses;
    for (const int64_t id : ids) {
      poses.insert(image_field(
          database,
          "SELECT pose FROM main.face_images WHERE id = ?1 AND pose_source IS NOT 'estimated'",
          id));
    }
    return poses;
  };
  const std::set<std::string> trained = poses_of(fold.world);
  for (const Trials& trials : fold.splits) {
    const std::set<std::string> probe_poses = poses_of(trials.probes);
    for (const std::string& gallery : poses_of(trials.gallery)) {
      for (const std::string& probe : probe_poses) pairs.emplace(gallery, probe);
    }
  }
  const auto is_known = [&](const std::string& pose) {
    return !pose.empty() && trained.contains(pose);
  };
  Json list = Json::array();
  for (const auto& [gallery, probe] : pairs) {
    if (!is_known(gallery) || !is_known(probe)) return std::nullopt;
    list.push_back(Json::array({gallery, probe}));
  }
  return list;
}

struct FusionSets {
  std::vector<int64_t> members;
  std::vector<int64_t> scaling;
};

// A closed-set protocol's development set shares subjects with its world, and so cannot serve.
FusionSets divide_for_fusion(Database& database, const Fold& fold, uint64_t seed) {
  const auto dev = std::ranges::find(fold.splits, "dev", &Trials::split);
  if (dev != fold.splits.end() && !fold.closed_set) return {fold.world, images_of(*dev)};

  std::map<std::string, std::vector<int64_t>> by_subject;
  for (const int64_t id : fold.world) by_subject[subject_of(database, id)].push_back(id);
  std::vector<std::vector<int64_t>> people;
  people.reserve(by_subject.size());
  for (auto& [subject, ids] : by_subject) people.push_back(std::move(ids));
  Random(seed).shuffle(people);

  FusionSets sets;
  for (size_t i = 0; i < people.size(); ++i) {
    std::vector<int64_t>& set = i % set_aside_ratio == 0 ? sets.scaling : sets.members;
    set.insert(set.end(), people[i].begin(), people[i].end());
  }
  return sets;
}

Options with_pairs(const Options& options, const std::optional<Json>& pairs) {
  return pairs && !options.has("pairs") ? options.with("pairs", pairs->dump()) : options;
}

Bytes train_fusion(Session& session, const Fold& fold, const Options& options,
                   const std::optional<Json>& pairs) {
  const Json* members = options.find("members");
  if (members == nullptr || !members->is_array()) options.reject("members", "an array of methods");
  const FusionSets sets =
      divide_for_fusion(session.database, fold, options.integer("seed", 0, INT64_MAX).value_or(0));

  ExtraModels trained;
  Json names = Json::array();
  for (const Json& entry : *members) {
    const Options member(entry.is_object() ? entry : Json{{"method", entry}});
    member.allow_only({"method", "options"});
    const std::string method = member.text("method").value_or("");
    const Options own(member.has("options") ? *member.find("options") : Json::object());
    const std::string name =
        trained.contains(method) ? fmt::format("{}/{}", method, names.size() + 1) : method;
    trained[name] = train_model(session, training_request(session, method, with_pairs(own, pairs)),
                                sets.members);
    names.push_back(name);
  }
  const Options named = with_pairs(options.with("members", names.dump()), pairs);
  return train_model(session, training_request(session, "fusion", named, &trained), sets.scaling);
}

}  // namespace

void check_disjoint(Database& database, const Fold& fold) {
  std::set<std::string> world;
  for (const int64_t id : fold.world) world.insert(subject_of(database, id));
  refuse_overlap(database, fold, "the world set",
                 [&](int64_t, const std::string& subject) { return world.contains(subject); });
}

void check_unseen(Database& database, const Fold& fold, const Model& model) {
  if (!model.is_stored) return;
  const TrainedOn trained_on(methods::describe_model(read_model(database, model.name)));
  refuse_overlap(database, fold, fmt::format("the training set of model {}", quote(model.name)),
                 [&](int64_t id, const std::string& subject) {
                   return trained_on.subjects.contains(subject) ||
                          trained_on.fingerprints.contains(read_image(database, id).fingerprint);
                 });
}

std::shared_ptr<const Model> train_for_fold(Session& session, const Fold& fold,
                                            const std::string& method, const Options& options) {
  if (fold.world.empty()) {
    throw Error("fold {} of protocol {} has no world set to train on; name a stored model",
                quote(fold.name), quote(fold.protocol));
  }
  const std::optional<Json> pairs = needed_pairs(session.database, fold);
  const Bytes blob =
      method == "fusion"
          ? train_fusion(session, fold, options, pairs)
          : train_model(session, training_request(session, method, with_pairs(options, pairs)),
                        fold.world);
  return load_model(session, fmt::format("{}/{}", method, fold.name), blob);
}

}  // namespace face::store
