#include "training/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "support/error.h"

namespace face::methods {
namespace {

using PhotosBySubject = std::map<int, std::set<int>>;

std::vector<PhotosBySubject> photos_by_view(const Population& population) {
  std::vector<PhotosBySubject> views(population.images.size());
  for (size_t view = 0; view < views.size(); ++view) {
    for (const TrainingImage& entry : population.images[view]) {
      views[view][entry.label.subject].insert(entry.label.photo);
    }
  }
  return views;
}

// Those with a photo in one view and a different photo in the other.
int subjects_in_both(const PhotosBySubject& gallery, const PhotosBySubject& probe) {
  return static_cast<int>(std::ranges::count_if(gallery, [&](const auto& subject) {
    const auto other = probe.find(subject.first);
    return other != probe.end() && (subject.second.size() > 1 || subject.second != other->second);
  }));
}

// A pose that the training images lack could be nearest to any view.
std::vector<int> views_named(const Json& name, const ViewTable& table) {
  std::vector<int> all;
  for (int view = 0; view < table.size(); ++view) {
    const std::string& own = table.poses()[view].name;
    if (!own.empty() && name == own) return {view};
    all.push_back(view);
  }
  return all;
}

std::vector<ViewPair> pairs_serving(const Json& names, const ViewTable& table,
                                    const std::vector<ViewPair>& trainable) {
  std::set<ViewPair> wanted;
  for (const Json& pair : names) {
    for (const int gallery : views_named(pair[0], table)) {
      for (const int probe : views_named(pair[1], table)) wanted.insert({gallery, probe});
    }
  }
  std::vector<ViewPair> serving;
  for (const ViewPair pair : wanted) {
    if (const auto found = table.nearest_pair(pair, trainable))
      serving.push_back(trainable[*found]);
  }
  return serving;
}

}  // namespace

bool has_real_pair(std::span<const PlannedPair> plan) {
  return !std::ranges::all_of(plan, &PlannedPair::needs_stand_ins);
}

void check_pairs_option(const Options& options) {
  const Json* pairs = options.find("pairs");
  const auto is_name = [](const Json& name) { return name.is_string() || name.is_null(); };
  const auto is_pair = [&](const Json& pair) {
    return pair.is_array() && pair.size() == 2 && is_name(pair[0]) && is_name(pair[1]);
  };
  if (pairs != nullptr && (!pairs->is_array() || pairs->empty() ||
                           !std::all_of(pairs->begin(), pairs->end(), is_pair))) {
    options.reject("pairs", R"(gallery and probe pose names, such as [["front", "left"]])");
  }
}

std::vector<PlannedPair> plan_pairs(const Population& population, const Options& options,
                                    bool symmetric) {
  const std::vector<PhotosBySubject> photos = photos_by_view(population);
  std::vector<ViewPair> pairs;
  for (int gallery = 0; gallery < population.views.size(); ++gallery) {
    for (int probe = 0; probe < population.views.size(); ++probe) {
      if (gallery == probe || subjects_in_both(photos[gallery], photos[probe]) >= min_subjects) {
        pairs.push_back({gallery, probe});
      }
    }
  }
  if (const Json* names = options.find("pairs")) {
    pairs = pairs_serving(*names, population.views, pairs);
    if (pairs.empty()) {
      options.reject("pairs", fmt::format("poses that at least {} subjects share", min_subjects));
    }
  }

  // Same-view pairs come first, so that threads start on different views' decompositions.
  std::set<std::pair<bool, ViewPair>> ordered;
  for (ViewPair pair : pairs) {
    if (symmetric && pair.gallery > pair.probe) std::swap(pair.gallery, pair.probe);
    ordered.emplace(pair.gallery != pair.probe, pair);
  }
  std::vector<PlannedPair> plan;
  for (const auto& [crosses, pair] : ordered) {
    const PhotosBySubject& view = photos[pair.gallery];
    const int needed = std::max(min_subjects, static_cast<int>(view.size()) / 4);
    plan.push_back({pair, !crosses && subjects_in_both(view, view) < needed});
  }
  return plan;
}

}  // namespace face::methods
