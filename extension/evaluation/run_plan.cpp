#include "evaluation/run_plan.h"

#include <algorithm>
#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

#include "evaluation/fusion_fold.h"
#include "evaluation/scoring_options.h"

namespace face::evaluation {
namespace {

using Names = std::vector<std::string>;

// The poses go from left to right.
const std::map<std::string, Names> published_sets = {
    {"feret/standard", {"feret/fb", "feret/fc", "feret/dup1", "feret/dup2"}},
    {"feret/color", {"feret/color-fb", "feret/color-dup1", "feret/color-dup2"}},
    {"feret/poses",
     {"feret/color-pl", "feret/color-hl", "feret/color-ra", "feret/color-ql", "feret/color-rb",
      "feret/color-rc", "feret/color-qr", "feret/color-rd", "feret/color-hr", "feret/color-re",
      "feret/color-pr"}}};

bool is_stored(Database& database, const std::string& protocol) {
  return database.exists("SELECT 1 FROM main.face_protocols WHERE name = ?1", protocol);
}

Names protocols_meant(Database& database, const std::string& item) {
  if (is_stored(database, item)) return {item};
  Names names =
      published_sets.contains(item)
          ? published_sets.at(item)
          : database.strings("SELECT name FROM main.face_protocols WHERE name GLOB ?1", item);
  std::erase_if(names, [&](const std::string& name) { return !is_stored(database, name); });
  std::ranges::sort(names, protocol_comes_before);
  return names.empty() ? Names{item} : names;
}

Names protocols_in(Database& database, const std::string& list) {
  const bool is_one = list.empty() || is_stored(database, list);
  Names names = is_one ? Names{list} : Names();
  std::istringstream items(is_one ? "" : list);
  for (std::string item; std::getline(items, item, ',');) {
    for (const std::string& name : protocols_meant(database, item)) {
      if (!std::ranges::contains(names, name)) names.push_back(name);
    }
  }
  for (const std::string& name : names) fold_names(database, name);
  return names;
}

struct System {
  std::string label;
  std::string method;
  Json options;
};

// The value is taken out of the object.
Json take(Json& object, std::string_view name) {
  const auto found = object.is_object() ? object.find(std::string(name)) : object.end();
  if (found == object.end()) return {};
  Json value = std::move(*found);
  object.erase(found);
  return value;
}

// `vectors` is embedding's alone, and an array of them makes a system of each.
std::vector<System> systems_of(const Names& methods, Json& options) {
  const bool has_embedding = std::ranges::contains(methods, "embedding");
  Json sources = has_embedding ? take(options, "vectors") : Json();
  if (has_embedding && options.contains("embedding") && options["embedding"].contains("vectors"))
    sources = take(options["embedding"], "vectors");
  const bool is_list = sources.is_array();
  if (!is_list) sources = Json::array({sources});
  const auto is_new_name = [&](const Json& source) {
    return (source.is_string() || (source.is_null() && !is_list)) &&
           std::count(sources.begin(), sources.end(), source) == 1;
  };
  if (sources.empty() || !std::all_of(sources.begin(), sources.end(), is_new_name))
    Options(Json{{"vectors", sources}}).reject("vectors", "a source's name, or an array of them");

  std::vector<System> systems;
  for (const std::string& method : methods) {
    if (method != "embedding" || sources[0].is_null()) {
      systems.push_back({method, method, Json::object()});
      continue;
    }
    for (const Json& source : sources) {
      systems.push_back({is_list ? method + ':' + source.get<std::string>() : method, method,
                         Json{{"vectors", source}}});
    }
  }
  return systems;
}

std::vector<System> trained_systems(const RunRequest& request) {
  if (request.methods.empty()) throw Error("name a method, such as patch_whole, or a --model");
  Json given = Json::parse(Options::parse(request.options).dump());
  Json scoring = Json::object();
  for (const std::string_view name : ScoringOptions::names) {
    if (Json value = take(given, name); !value.is_null()) scoring[std::string(name)] = value;
  }
  std::vector<System> systems = systems_of(request.methods, given);
  Names methods;
  Json members = Json::array();  // what the fusion's own get besides
  for (const System& system : systems) {
    methods.push_back(system.method);
    if (system.method != "fusion") members.push_back(system.options);
  }
  const bool names_members = given.contains("members") ||
                             (given.contains("fusion") && given["fusion"].contains("members"));
  const std::vector<Options> shared = options_by_method(methods, Options(given));
  for (size_t i = 0; i < systems.size(); ++i) {
    Json& options = systems[i].options;
    options.update(Json::parse(shared[i].dump()));
    options.update(scoring);
    if (methods[i] != "fusion" || names_members) continue;
    for (size_t j = 0; j < members.size(); ++j) options["members"][j]["options"].update(members[j]);
  }
  return systems;
}

std::vector<System> stored_system(const RunRequest& request) {
  if (request.methods.size() > 1) throw Error("--model takes one method at most");
  const std::string method = request.methods.empty() ? "" : request.methods.front();
  return {{method.empty() ? *request.model : method, method,
           Json::parse(Options::parse(request.options).dump())}};
}

// A name of the user's stands for the method, or for the protocol if that alone is single.
std::string run_name(const RunRequest& request, const std::string& protocol, const System& system,
                     size_t protocols, size_t systems) {
  if (!request.run) return protocol + '/' + system.label;
  const std::string own = systems == 1 ? *request.run : *request.run + '/' + system.label;
  return protocols == 1 ? own : protocol + '/' + own;
}

}  // namespace

std::vector<store::Run> plan_runs(Database& database, const RunRequest& request) {
  const std::vector<System> systems =
      request.model ? stored_system(request) : trained_systems(request);
  const Names protocols = protocols_in(database, request.protocols);
  std::vector<store::Run> runs;
  for (const System& system : systems) {
    for (const std::string& protocol : protocols) {
      runs.push_back({run_name(request, protocol, system, protocols.size(), systems.size()),
                      protocol, system.method, dump_json(system.options), request.model});
    }
  }
  return runs;
}

bool protocol_comes_before(const std::string& first, const std::string& second) {
  const auto place = [](const std::string& protocol) {
    for (const auto& [set, names] : published_sets) {
      const auto found = std::ranges::find(names, protocol);
      if (found != names.end()) return std::pair(names.front(), found - names.begin());
    }
    return std::pair(protocol, ptrdiff_t{0});
  };
  return place(first) < place(second);
}

}  // namespace face::evaluation
