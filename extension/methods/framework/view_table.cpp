#include "methods/framework/view_table.h"

#include <cmath>
#include <limits>

#include "methods/verifier.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Two databases may use one name for different poses.
constexpr double most_disagreement = 15;  // degrees

}  // namespace

double distance(const vision::Angles& a, const vision::Angles& b) {
  return std::hypot(a.yaw - b.yaw, a.pitch - b.pitch);
}

void ViewTable::add(vision::Pose pose, bool estimated) {
  if (size() == max_views) throw Error("a model can hold at most {} poses", max_views);
  poses_.push_back(std::move(pose));
  estimated_.push_back(estimated);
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
  return pose.angles ? nearest(*pose.angles, max_view_distance) : std::nullopt;
}

std::optional<int> ViewTable::nearest(const vision::Angles& angles, double within) const {
  std::optional<int> best;
  for (int view = size() - 1; view >= 0; --view) {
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
    const double gallery = distance(angles(wanted.gallery), angles(pairs[i].gallery));
    const double probe = distance(angles(wanted.probe), angles(pairs[i].probe));
    if (gallery <= max_view_distance && probe <= max_view_distance && gallery + probe < least) {
      least = gallery + probe;
      best = i;
    }
  }
  return best;
}

void ViewTable::write(ByteWriter& writer) const {
  writer.value<uint64_t>(poses_.size());
  for (int view = 0; view < size(); ++view) {
    writer.text(poses_[view].name);
    writer.value(angles(view));
    writer.value<uint8_t>(estimated_[view] ? 1 : 0);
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
    table.add({std::move(name), angles}, reader.value<uint8_t>() != 0);
  }
  return table;
}

}  // namespace face::methods
