#include "evaluation/fold_training.h"

#include <nlohmann/json.hpp>

#include "evaluation/fusion_fold.h"
#include "model/member_source.h"
#include "store/models/training.h"

namespace face::evaluation {
namespace {

// Nothing if a pose is unknown or only estimated: such a face may go to any view.
std::optional<Json> needed_pairs(Database& database, const ProtocolFold& fold) {
  std::set<std::pair<std::string, std::string>> pairs;
  const auto poses_of = [&](const std::vector<int64_t>& ids) {
    std::set<std::string> poses;
    for (const int64_t id : ids) {
      poses.insert(database
                       .strings("SELECT iif(pose_source = 'estimated', NULL, pose) FROM "
                                "main.face_images WHERE id = ?1",
                                id)
                       .at(0));
    }
    return poses;
  };
  const std::set<std::string> trained = poses_of(fold.world);
  for (const FoldSplit& trials : fold.splits) {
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

// A tested image with a vector from that source, from which cosine takes the vectors' length.
int64_t image_with_vector(Database& database, const ProtocolFold& fold, const std::string& source) {
  for (const FoldSplit& trials : fold.splits) {
    for (const int64_t id : trials.images()) {
      if (database.exists("SELECT 1 FROM main.face_vectors WHERE image_id = ?1 AND source = ?2", id,
                          source))
        return id;
    }
  }
  throw Error(
      "no image that fold {} of protocol {} tests has a vector from the source {}; name one in the "
      "option 'vectors', or a stored network in 'network'. The sources are: {}",
      quote(fold.name), quote(fold.protocol), quote(source),
      quote(database.strings("SELECT DISTINCT source FROM main.face_vectors ORDER BY 1")));
}

}  // namespace

Bytes train_for_fold(store::Snapshot& snapshot, const ProtocolFold& fold, const std::string& method,
                     const Options& options) {
  if (method == "embedding") {
    std::vector<int64_t> example;
    if (!options.has("network"))
      example = {image_with_vector(snapshot.database, fold, options.text("vectors").value_or(""))};
    // Uncalibrated, it is plain cosine, and learns nothing from the example.
    if (fold.world.empty() && !options.flag("calibrate").value_or(false)) {
      return train_model(snapshot,
                         training_request(snapshot, method, options.with("calibrate", "false")),
                         example);
    }
  }
  if (fold.world.empty()) {
    throw Error("fold {} of protocol {} has no world set to train on; name a stored model",
                quote(fold.name), quote(fold.protocol));
  }
  const std::optional<Json> pairs = needed_pairs(snapshot.database, fold);
  const auto with_pairs = [&](const Options& own) {
    return pairs && !own.has("pairs") ? own.with("pairs", dump_json(*pairs)) : own;
  };
  if (method == methods::fusion_name) return train_fusion(snapshot, fold, options, with_pairs);
  return train_model(snapshot, training_request(snapshot, method, with_pairs(options)), fold.world);
}

}  // namespace face::evaluation
