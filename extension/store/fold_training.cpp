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
constexpr size_t fewest_subjects = 4;  // that any method trains on

std::string image_field(Database& database, std::string_view sql, int64_t id) {
  Statement row = database.query(sql, id);
  return row.step() ? row.string(0) : "";
}

std::string subject_of(Database& database, int64_t id) {
  return image_field(database, "SELECT subject FROM main.face_images WHERE id = ?1", id);
}

std::set<std::string> subjects_of(Database& database, const std::vector<int64_t>& ids) {
  std::set<std::string> subjects;
  for (const int64_t id : ids) subjects.insert(subject_of(database, id));
  return subjects;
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

// One that shares subjects with the world set would misjudge the members, and one that shares them
// with the evaluation set would flatter the fusion.
bool is_independent(Database& database, const Fold& fold, const Trials& development) {
  const std::set<std::string> own = subjects_of(database, images_of(development));
  const auto is_apart = [&](const std::vector<int64_t>& ids) {
    return std::ranges::none_of(subjects_of(database, ids),
                                [&](const std::string& subject) { return own.contains(subject); });
  };
  return is_apart(fold.world) && std::ranges::all_of(fold.splits, [&](const Trials& trials) {
           return &trials == &development || is_apart(images_of(trials));
         });
}

FusionSets divide_for_fusion(Database& database, const Fold& fold, uint64_t seed) {
  const auto dev = std::ranges::find(fold.splits, "dev", &Trials::split);
  if (dev != fold.splits.end() && is_independent(database, fold, *dev)) {
    return {fold.world, images_of(*dev)};
  }

  std::map<std::string, std::vector<int64_t>> by_subject;
  for (const int64_t id : fold.world) by_subject[subject_of(database, id)].push_back(id);
  std::vector<std::vector<int64_t>> people;
  people.reserve(by_subject.size());
  for (auto& [subject, ids] : by_subject) people.push_back(std::move(ids));
  if (people.size() < 2 * fewest_subjects) {
    throw Error(
        "fold {} of protocol {} has {} world subjects; a fusion and its members need {} each",
        quote(fold.name), quote(fold.protocol), people.size(), fewest_subjects);
  }
  Random(seed).shuffle(people);
  // Someone with a single image gives no genuine trial, and so teaches a fusion nothing.
  const auto is_paired = [](const auto& ids) { return ids.size() > 1; };
  const size_t paired =
      std::stable_partition(people.begin(), people.end(), is_paired) - people.begin();
  const size_t set_aside =
      std::max(fewest_subjects, (paired + set_aside_ratio - 1) / set_aside_ratio);

  FusionSets sets;
  for (size_t i = 0; i < people.size(); ++i) {
    std::vector<int64_t>& set = i < set_aside ? sets.scaling : sets.members;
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

  // Every request is checked before any member is trained.
  std::map<std::string, methods::TrainingRequest> requests;
  Json names = Json::array();
  for (const Json& entry : *members) {
    const Options member(entry.is_object() ? entry : Json{{"method", entry}});
    member.allow_only({"method", "options"});
    const std::string method = member.text("method").value_or("");
    // Its own members would be stored models, which may have seen the evaluation subjects.
    if (method == "fusion") options.reject("members", "methods other than fusion");
    const Options own(member.has("options") ? *member.find("options") : Json::object());
    const std::string name =
        requests.contains(method) ? fmt::format("{}/{}", method, names.size() + 1) : method;
    requests[name] = training_request(session, method, with_pairs(own, pairs));
    methods::check_request(requests[name]);
    names.push_back(name);
  }
  ExtraModels trained;
  const auto fusion = training_request(
      session, "fusion", with_pairs(options.with("members", names.dump()), pairs), &trained);
  methods::check_request(fusion);

  for (const auto& [name, request] : requests) {
    trained[name] = train_model(session, request, sets.members);
  }
  return train_model(session, fusion, sets.scaling);
}

}  // namespace

void check_disjoint(Database& database, const Fold& fold) {
  const std::set<std::string> world = subjects_of(database, fold.world);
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
