#include "model/view_table.h"

#include <cmath>
#include <limits>

#include "support/error.h"

namespace face::methods {
namespace {

// Two databases may use one name for different poses.
constexpr double most_disagreement = 15;  // degrees

enum class Origin : uint8_t { given, estimated, none };

}  // namespace

double distance(const vision::Angles& a, const vision::Angles& b) {
  return std::hypot(a.yaw - b.yaw, a.pitch - b.pitch);
}

void ViewTable::add(vision::Pose pose, bool estimated) {
  if (size() == max_views) throw Error("a model can hold at most {} poses", max_views);
  estimated_.push_back(estimated || !pose.angles);
  poses_.push_back(std::move(pose));
}

std::optional<int> ViewTable::view_of(const vision::Pose& pose) const {
  for (int view = 0; view < size(); ++view) {
    if (poses_[view].name != pose.name) continue;
    const bool agrees = pose.name.empty()
                            ? !pose.angles && estimated_[view]
                            : !pose.angles || estimated_[view] ||
                                  distance(*pose.angles, angles(view)) <= most_disagreement;
    if (agrees) return view;
  }
  if (const auto view = pose.angles ? nearest(*pose.angles, max_view_distance) : std::nullopt) {
    return view;
  }
  // Vectors that came without a pose may have been in any.
  for (int view = 0; view < size(); ++view) {
    if (poses_[view].name.empty() && !poses_[view].angles) return view;
  }
  return std::nullopt;
}

std::optional<int> ViewTable::nearest(const vision::Angles& angles, double within) const {
  std::optional<int> best;
  for (int view = size() - 1; view >= 0; --view) {
    if (!poses_[view].angles) continue;
    const double degrees = distance(angles, *poses_[view].angles);
    if (degrees <= within) {
      within = degrees;
      best = view;
    }
  }
  return best;
}

std::optional<size_t> ViewTable::nearest_pair(ViewPair wanted,
                                              std::span<const ViewPair> pairs) const {
  std::optional<size_t> best;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i] == wanted) return i;
    const double gallery = distance_between(wanted.gallery, pairs[i].gallery);
    const double probe = distance_between(wanted.probe, pairs[i].probe);
    if (gallery <= max_view_distance && probe <= max_view_distance && gallery + probe < least) {
      least = gallery + probe;
      best = i;
    }
  }
  return best;
}

double ViewTable::distance_between(int a, int b) const {
  if (poses_[a].angles && poses_[b].angles) return distance(angles(a), angles(b));
  return a == b ? 0 : std::numeric_limits<double>::infinity();
}

void ViewTable::write(ByteWriter& writer) const {
  writer.value<uint64_t>(poses_.size());
  for (int view = 0; view < size(); ++view) {
    writer.text(poses_[view].name);
    writer.value(poses_[view].angles.value_or(vision::Angles{}));
    const Origin origin = estimated_[view] ? Origin::estimated : Origin::given;
    writer.value(poses_[view].angles ? origin : Origin::none);
  }
}

ViewTable ViewTable::read(ByteReader& reader) {
  ViewTable table;
  const size_t views = reader.count();
  reader.require(views > 0 && views <= max_views, "it has no views, or too many");
  for (size_t view = 0; view < views; ++view) {
    std::string name = reader.text();
    const auto angles = reader.value<vision::Angles>();
    reader.require(std::isfinite(distance(angles, {})), "a view's angles are not finite");
    const auto origin = reader.value<Origin>();
    table.add({std::move(name), origin == Origin::none ? std::nullopt : std::optional(angles)},
              origin != Origin::given);
  }
  return table;
}

}  // namespace face::methods
