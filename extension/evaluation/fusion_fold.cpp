#include "evaluation/fusion_fold.h"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "model/member_source.h"
#include "store/models/training.h"
#include "support/random.h"

namespace face::evaluation {
namespace {

using methods::fusion_name;
using methods::min_subjects;

// Of the world's subjects, one in this many scales a fusion where there is no development set.
constexpr size_t set_aside_ratio = 4;

struct FusionSets {
  std::vector<int64_t> members;
  std::vector<int64_t> scaling;
};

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

FusionSets divide_for_fusion(Database& database, const ProtocolFold& fold, uint64_t seed) {
  const auto dev = std::ranges::find(fold.splits, "dev", &FoldSplit::split);
  if (dev != fold.splits.end() && is_independent(database, fold, *dev)) {
    return {fold.world, dev->images()};
  }

  std::map<std::string, std::vector<int64_t>> by_subject;
  for (const int64_t id : fold.world) by_subject[subject_of(database, id)].push_back(id);
  std::vector<std::vector<int64_t>> people;
  people.reserve(by_subject.size());
  for (auto& [subject, ids] : by_subject) people.push_back(std::move(ids));
  if (people.size() < 2 * min_subjects) {
    throw Error(
        "fold {} of protocol {} has {} world subjects; a fusion and its members need {} each",
        quote(fold.name), quote(fold.protocol), people.size(), size_t{min_subjects});
  }
  Random(seed).shuffle(people);
  // Someone with a single image gives no genuine trial, and so teaches a fusion nothing.
  const auto is_paired = [](const auto& ids) { return ids.size() > 1; };
  const size_t paired =
      std::stable_partition(people.begin(), people.end(), is_paired) - people.begin();
  const size_t set_aside =
      std::max(size_t{min_subjects}, (paired + set_aside_ratio - 1) / set_aside_ratio);

  FusionSets sets;
  for (size_t i = 0; i < people.size(); ++i) {
    std::vector<int64_t>& set = i < set_aside ? sets.scaling : sets.members;
    set.insert(set.end(), people[i].begin(), people[i].end());
  }
  return sets;
}

Json options_for(const std::vector<std::string>& methods, const Json& given,
                 const std::string& method) {
  const auto is_one_of = [](std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const bool has_fusion = methods.size() > 1 && std::ranges::count(methods, fusion_name) != 0;
  Json own = Json::object();
  for (const auto& [name, value] : given.items()) {
    if (std::ranges::count(methods, name) != 0) continue;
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
  const FusionSets sets =
      divide_for_fusion(snapshot.database, fold, options.integer("seed", 0, INT64_MAX).value_or(0));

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
    requests[name] = training_request(snapshot, method, complete(own));
    methods::check_request(requests[name]);
    names.push_back(name);
  }
  store::ExtraModels trained;
  const auto fusion = training_request(snapshot, "fusion",
                                       complete(options.with("members", names.dump())), &trained);
  methods::check_request(fusion);

  for (const auto& [name, request] : requests) {
    trained[name] = train_model(snapshot, request, sets.members);
  }
  return train_model(snapshot, fusion, sets.scaling);
}

}  // namespace face::evaluation
