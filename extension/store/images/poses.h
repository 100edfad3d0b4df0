// Giving a name to the angles of a new image.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "store/db/database.h"
#include "vision/image.h"

namespace face::store {

// Nothing for an unknown pose, or one that is only named.
std::optional<vision::Angles> stored_angles(Database& database, std::string_view pose);

// Adds the pose, or gives it these angles.
void store_pose(Database& database, std::string_view name, const vision::Angles& angles);

// For angles that the caller stated: a stored pose with exactly those, or a new one named by them.
vision::Pose pose_with_angles(Database& database, const vision::Angles& angles);

// Those two for many poses, in time that grows with their number alone, on a connection of one's
// own. name_poses() replaces each one's angles with the name of a pose, which it stores if need be.
void store_poses(Database& database, std::map<std::string, vision::Angles> poses);
void name_poses(Database& database, std::span<vision::Pose* const> poses);

// For an estimate: the nearest stored pose if its yaw is within 22.5 degrees, or else the nearest
// of left90, left45, front, right45 and right90.
vision::Pose pose_near(Database& database, const vision::Angles& estimate);

}  // namespace face::store
