// The poses that a model knows, and which of them stands in for any other.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <vector>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::methods {

inline constexpr double max_view_distance = 30;  // degrees

struct ViewPair {
  int gallery = 0;
  int probe = 0;

  auto operator<=>(const ViewPair&) const = default;
};

// In degrees.
double distance(const vision::Angles& a, const vision::Angles& b);

class ViewTable {
 public:
  // Bounds a model's table of pairs.
  static constexpr int max_views = 256;

  // The angles are `estimated` if the training images only named the pose. Vectors give no
  // estimate: such a view has no angles, and is near no other.
  void add(vision::Pose pose, bool estimated);

  int size() const { return static_cast<int>(poses_.size()); }
  const std::vector<vision::Pose>& poses() const { return poses_; }
  const vision::Angles& angles(int view) const { return poses_[view].angles.value(); }
  bool is_estimated(int view) const { return estimated_[view]; }

  // The view of the same name, unless their angles disagree; otherwise the nearest within
  // max_view_distance.
  std::optional<int> view_of(const vision::Pose& pose) const;
  std::optional<int> nearest(const vision::Angles& angles, double within) const;

  // The position in `pairs` of `wanted`, or else of the nearest with both views within
  // max_view_distance.
  std::optional<size_t> nearest_pair(ViewPair wanted, std::span<const ViewPair> pairs) const;

  // A count of views, each: text name, double yaw, double pitch, uint8 origin of the angles:
  // 0 given, 1 estimated, 2 none.
  void write(ByteWriter& writer) const;
  static ViewTable read(ByteReader& reader);

 private:
  double distance_between(int a, int b) const;

  std::vector<vision::Pose> poses_;
  std::vector<bool> estimated_;
};

}  // namespace face::methods
