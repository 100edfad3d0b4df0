#include "evaluation/fusion_fold.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "methods/fusion/members.h"
#include "model/member_source.h"
#include "store/models/training.h"

namespace face::evaluation {
namespace {

using methods::fusion_name;

// One that shares subjects with the world set would misjudge the members, and one that shares them
// with the evaluation set would flatter the fusion.
bool is_independent(Database& database, const ProtocolFold& fold, const FoldSplit& development) {
  const std::set<std::string> own = subjects_of(database, development.images());
  const auto is_apart = [&](const std::vector<int64_t>& ids) {
    return std::ranges::none_of(subjects_of(database, ids),
                                [&](const std::string& subject) { return own.contains(subject); });
  };
  return is_apart(fold.world) && std::ranges::all_of(fold.splits, [&](const FoldSplit& trials) {
           return &trials == &development || is_apart(trials.images());
         });
}

Json options_for(const std::vector<std::string>& methods, const Json& given,
                 const std::string& method) {
  const auto is_one_of = [](std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::contains(names, name);
  };
  const bool has_fusion = methods.size() > 1 && std::ranges::contains(methods, fusion_name);
  Json own = Json::object();
  for (const auto& [name, value] : given.items()) {
    if (std::ranges::contains(methods, name)) continue;
    const bool is_for_fusion = is_one_of(name, {"rule", "weights", "members"});
    const bool is_for_all = !has_fusion || is_one_of(name, {"tune", "calibrate", "seed", "pairs"});
    if (is_for_all || is_for_fusion == (method == fusion_name)) own[name] = value;
  }
  if (given.contains(method)) own.update(Json::parse(Options(given[method]).dump()));
  return own;
}

}  // namespace

std::vector<Options> options_by_method(const std::vector<std::string>& methods,
                                       const Options& given) {
  const Json all = Json::parse(given.dump());
  Json members = Json::array();
  for (const std::string& method : methods) {
    if (method != fusion_name)
      members.push_back({{"method", method}, {"options", options_for(methods, all, method)}});
  }
  std::vector<Options> options;
  for (const std::string& method : methods) {
    Json own = options_for(methods, all, method);
    if (method != fusion_name) {
      methods::check_request({method, Options(own)});
    } else if (!own.contains("members")) {
      if (members.size() < 2) throw Error("fusion needs two or more other methods named with it");
      own["members"] = members;
    }
    options.emplace_back(own);
  }
  return options;
}

Bytes train_fusion(store::Snapshot& snapshot, const ProtocolFold& fold, const Options& options,
                   const std::function<Options(const Options&)>& complete) {
  const Json* members = options.find("members");
  if (members == nullptr || !members->is_array()) options.reject("members", "an array of methods");
  Json entries = Json::array();
  for (const Json& entry : *members) {
    entries.push_back(entry.is_object() ? entry : Json{{"method", entry}});
  }
  const Options whole = complete(options.with("members", dump_json(entries)));
  const auto dev = std::ranges::find(fold.splits, "dev", &FoldSplit::split);
  if (dev == fold.splits.end() || !is_independent(snapshot.database, fold, *dev)) {
    return train_model(snapshot, training_request(snapshot, "fusion", whole), fold.world);
  }

  // Before any member is trained.
  methods::check_request({"fusion", whole});
  store::ExtraModels trained;
  Json names = Json::array();
  for (const auto& [method, own] : methods::member_choices(whole)) {
    const std::string name =
        trained.contains(method) ? fmt::format("{}/{}", method, names.size() + 1) : method;
    trained[name] = train_model(snapshot, training_request(snapshot, method, *own), fold.world);
    names.push_back(name);
  }
  const Options of_models = whole.with("members", names.dump()).with("cohort", "null");
  return train_model(snapshot, training_request(snapshot, "fusion", of_models, &trained),
                     dev->images());
}

}  // namespace face::evaluation
