#include "training/corpus.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "support/random.h"
#include "training/cohort.h"
#include "vision/features.h"

namespace face::methods {
namespace {

enum class Variant { photographed, shifted, stand_ins };

// How far a view may be from the exact mirror image of another.
constexpr double mirror_tolerance = 10;  // degrees

std::optional<int> mirror_view(const ViewTable& table, int view) {
  const vision::Angles& angles = table.angles(view);
  const vision::Angles opposite{-angles.yaw, angles.pitch};
  if (distance(angles, opposite) <= mirror_tolerance) return view;
  return table.nearest(opposite, mirror_tolerance);
}

// A mirror image counts as another person. If only some of the views that a fit learns from had
// such people, it would tell them apart by what those views alone show.
bool all_have_mirror_views(const ViewTable& table, std::span<const int> views) {
  return std::ranges::all_of(views, [&](int view) { return mirror_view(table, view).has_value(); });
}

// The views nearest to one, if they are near enough to pass for it.
std::vector<int> neighbours(const ViewTable& table, int view) {
  constexpr double farthest = 50;  // degrees
  constexpr size_t most = 2;
  std::vector<std::pair<double, int>> others;
  for (int other = 0; other < table.size(); ++other) {
    const double degrees = distance(table.angles(view), table.angles(other));
    if (other != view && degrees <= farthest) others.emplace_back(degrees, other);
  }
  std::ranges::sort(others);
  std::vector<int> nearest(std::min(most, others.size()));
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = others[i].second;
  return nearest;
}

struct ViewMaker {
  const Recipe& recipe;
  const Population& population;
  const CropSettings& settings;
  Job& job;

  struct Origin {
    const TrainingImage* entry;
    bool mirror;
    bool disturbed = false;
  };

  std::vector<Origin> origins(int view, bool mirror) const {
    std::vector<Origin> all;
    for (const TrainingImage& entry : population.images[view]) all.push_back({&entry, false});
    if (const auto other = mirror_view(population.views, view); other && mirror) {
      for (const TrainingImage& entry : population.images[*other]) all.push_back({&entry, true});
    }
    return all;
  }

  // Disturbed copies of the view's own photos show what a second photo keeps. The neighbouring
  // views' photos show what it does not, such as the expression and the light.
  std::vector<Origin> stand_ins(int view, bool mirror) const {
    std::vector<Origin> all = origins(view, mirror);
    for (Origin& origin : all) origin.disturbed = true;
    for (const int neighbour : neighbours(population.views, view)) {
      all.append_range(origins(neighbour, mirror));
    }
    return all;
  }

  Label label(const Origin& origin) const {
    Label label = origin.entry->label;
    if (origin.mirror) label.identity += static_cast<int>(population.subjects.size());
    if (origin.disturbed) label.photo += population.photos;
    return label;
  }

  std::vector<float> features(const Origin& origin, const vision::Frame& frame,
                              Variant variant) const {
    const TrainingImage& entry = *origin.entry;
    vision::Crop crop =
        vision::register_face(*entry.image->chip, entry.shape, frame, origin.mirror);
    if (origin.disturbed) {
      Random random((uint64_t(settings.seed) << 32) + 2 * entry.label.photo + origin.mirror);
      crop = vision::disturb(std::move(crop), random);
    }
    const Side side = variant == Variant::shifted ? Side::gallery : Side::probe;
    return recipe.cropping.features(settings.preparation()(std::move(crop), side));
  }

  View make(int index, Variant variant, bool mirror) const {
    View view;
    view.angles = population.views.angles(index);
    view.frame = vision::make_frame(recipe.cropping.layout, population.mean_shapes[index],
                                    view.angles, settings.points);
    const std::vector<Origin> all =
        variant == Variant::stand_ins ? stand_ins(index, mirror) : origins(index, mirror);
    for (const Origin& origin : all) {
      view.columns.push_back(static_cast<int>(view.size()));
      view.labels.push_back(label(origin));
    }
    auto store = std::make_shared<Eigen::MatrixXf>(recipe.cropping.feature_count(), view.size());
    job.for_each(all.size(), [&](size_t i) {
      std::ranges::copy(features(all[i], view.frame, variant), store->col(i).data());
    });
    view.store = std::move(store);
    return view;
  }
};

}  // namespace

CropSettings CropSettings::of(const Settings& settings) {
  return {.points = settings.integer("points"),
          .contrast = settings.flag("contrast"),
          .mirror = settings.flag("mirror"),
          .shift = settings.options().flag("shift").value_or(false),
          .seed = settings.integer("seed")};
}

Corpus::Corpus(const Recipe& recipe, const Population& population,
               std::span<const PlannedPair> plan, const CropSettings& settings, Job& job)
    : recipe_(&recipe),
      fewest_paired_subjects_(2),
      sees_brightness_(crop_needs(recipe.cropping, settings.preparation()).sees_brightness),
      plan_(plan),
      photographed_views_(population.views.size()) {
  const ViewMaker maker{recipe, population, settings, job};
  std::map<std::tuple<int, Variant, bool>, int> places;
  const auto place = [&](int view, Variant variant, bool mirror) {
    const auto [entry, is_new] = places.try_emplace({view, variant, mirror}, views_.size());
    if (is_new) views_.push_back(maker.make(view, variant, mirror));
    return entry->second;
  };
  const auto mirrors = [&](const std::vector<int>& views) {
    return settings.mirror && all_have_mirror_views(population.views, views);
  };
  std::vector<int> all(population.views.size());
  std::ranges::iota(all, 0);
  for (const int view : all) place(view, Variant::photographed, mirrors(all));
  for (const auto& [views, needs_stand_ins] : plan) {
    const bool mirror = mirrors(recipe.pools_views ? all : std::vector{views.gallery, views.probe});
    routes_.push_back(
        {place(views.gallery, settings.shift ? Variant::shifted : Variant::photographed, mirror),
         place(views.probe, needs_stand_ins ? Variant::stand_ins : Variant::photographed, mirror)});
  }
}

Corpus::Corpus(const Recipe& recipe, const Population& population,
               std::span<const PlannedPair> plan)
    : recipe_(&recipe), plan_(plan), photographed_views_(population.views.size()) {
  for (const std::vector<TrainingImage>& entries : population.images) {
    View& view = views_.emplace_back();
    auto store =
        std::make_shared<Eigen::MatrixXf>(entries.front().image->vector.size(), entries.size());
    for (const TrainingImage& entry : entries) {
      std::ranges::copy(entry.image->vector, store->col(view.size()).data());
      view.columns.push_back(static_cast<int>(view.size()));
      view.labels.push_back(entry.label);
    }
    view.store = std::move(store);
  }
  for (const PlannedPair& pair : plan) routes_.push_back(pair.views);
}

Corpus Corpus::subset(const std::function<bool(const Label&)>& keep) const {
  Corpus subset = *this;
  for (size_t index = 0; index < views_.size(); ++index) {
    const View& all = views_[index];
    View& view = subset.views_[index];
    view.labels.clear();
    view.columns.clear();
    for (Index i = 0; i < all.size(); ++i) {
      if (!keep(all.labels[i])) continue;
      view.labels.push_back(all.labels[i]);
      view.columns.push_back(all.columns[i]);
    }
  }
  return subset;
}

const View& Corpus::images(size_t pair, Side side) const {
  return views_[side == Side::gallery ? routes_[pair].gallery : routes_[pair].probe];
}

const View& Corpus::scored_images(size_t pair, Side side) const {
  const bool is_real = side == Side::probe && has_real_pair(plan_);
  return is_real ? views_[plan_[pair].views.probe] : images(pair, side);
}

std::vector<size_t> Corpus::all_pairs() const {
  std::vector<size_t> pairs(plan_.size());
  std::ranges::iota(pairs, 0);
  return pairs;
}

bool Corpus::can_fit(size_t pair) const {
  if (fewest_paired_subjects_ == 0) return true;
  const View& gallery = images(pair, Side::gallery);
  std::set<int> subjects;
  for (const int image : genuine_pairs(gallery, images(pair, Side::probe)).gallery) {
    subjects.insert(gallery.labels[image].subject);
  }
  return subjects.size() >= fewest_paired_subjects_;
}

std::vector<TrainedPair> Corpus::fit_all(std::span<const Settings> settings, Job& job) const {
  constexpr Index few = 8;
  Memo memo;
  std::vector<TrainedPair> pairs(plan_.size(), {.scorer = Scorer::plain(0)});
  const auto fit_pair = [&](size_t i) {
    const PairModel learnt = fit(i, settings[i], memo, job);
    pairs[i] = {plan_[i].views, Scorer(learnt), learnt.probe_as_gallery, learnt.gallery_as_probe};
    pairs[i].scorer.condition(scored_images(i, Side::gallery).sample(few),
                              scored_images(i, Side::probe).sample(few));
  };
  job.for_each(plan_.size(), fit_pair, "training");
  return pairs;
}

PairModel Corpus::fit(size_t pair, const Settings& settings, Memo& memo, Job& job) const {
  // A method that pools views needs no genuine pair within one, so it never learns from stand-ins.
  const bool pools = recipe_->pools_views;
  const TrainingSet training{std::span(views_).first(pools ? photographed_views_ : views_.size()),
                             settings, job, memo};
  const ViewPair planned = plan_[pair].views;
  const ViewPair views = pools ? planned : routes_[pair];
  const bool is_one_view = planned.gallery == planned.probe;
  const bool by_difference = is_one_view && recipe_->fit_same_view != nullptr &&
                             settings.flag("same_view_difference") && !settings.flag("shift");
  PairModel model = (by_difference ? recipe_->fit_same_view : recipe_->fit)(training, views);
  const Baselines& rule = recipe_->baselines;
  const std::optional<double> floor = is_one_view ? rule.floor_within_view : rule.floor;
  if (!settings.flag("cohort") || !floor) return model;
  const bool sees_brightness = !by_difference && sees_brightness_;
  return relative_to_cohort(std::move(model), training, views,
                            {rule.one_in, *floor, sees_brightness});
}

}  // namespace face::methods
