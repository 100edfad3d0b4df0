#include "store/images/poses.h"

#include <algorithm>
#include <cmath>

#include "store/db/switched.h"

namespace face::store {
namespace {

constexpr double standard_yaw_step = 45;

std::optional<vision::Pose> nearest_stored(Database& database, const vision::Angles& angles,
                                           double yaw_tolerance, double pitch_tolerance) {
  Statement row = database.query(
      "SELECT * FROM (SELECT name, yaw, coalesce(pitch, 0) AS tilt FROM main.face_poses)"
      " WHERE abs(yaw - ?1) <= ?3 AND abs(tilt - ?2) <= ?4"
      " ORDER BY (yaw - ?1) * (yaw - ?1) + (tilt - ?2) * (tilt - ?2), name LIMIT 1",
      angles.yaw, angles.pitch, yaw_tolerance, pitch_tolerance);
  if (!row.step()) return std::nullopt;
  return vision::Pose{row.string(0), vision::Angles{row.real(1), row.real(2)}};
}

std::string name_for(const vision::Angles& angles) {
  std::string name;
  if (angles.yaw != 0) {
    name = fmt::format("{}{:g}", angles.yaw < 0 ? "left" : "right", std::abs(angles.yaw));
  }
  if (angles.pitch != 0) {
    name += fmt::format("{}{:g}", angles.pitch < 0 ? "down" : "up", std::abs(angles.pitch));
  }
  return name.empty() ? "front" : name;
}

}  // namespace

std::optional<vision::Angles> stored_angles(Database& database, std::string_view pose) {
  Statement row = database.query(
      "SELECT yaw, pitch FROM main.face_poses WHERE name = ?1 AND yaw IS NOT NULL", pose);
  if (!row.step()) return std::nullopt;
  return vision::Angles{row.real(0), row.real(1)};
}

void store_pose(Database& database, std::string_view name, const vision::Angles& angles) {
  database.run(
      "INSERT INTO main.face_poses (name, yaw, pitch) VALUES (?1, ?2, ?3)"
      " ON CONFLICT (name) DO UPDATE SET yaw = ?2, pitch = ?3",
      name, angles.yaw, angles.pitch);
}

void store_poses(Database& database, std::map<std::string, vision::Angles> poses) {
  std::erase_if(poses, [&](const auto& pose) {
    const bool is_known =
        database.exists("SELECT 1 FROM main.face_poses WHERE name = ?1", pose.first);
    if (is_known) store_pose(database, pose.first, pose.second);
    return is_known;
  });
  if (poses.empty()) return;
  // For each new pose, a trigger would read all images to find that none has it.
  const auto without_triggers = triggers_off_if_ours(database, {"face_poses"});
  for (const auto& [name, angles] : poses) store_pose(database, name, angles);
}

void name_poses(Database& database, std::span<vision::Pose* const> poses) {
  if (poses.empty()) return;
  std::map<std::pair<double, double>, std::string> names;
  for (Statement rows = database.query(
           "SELECT yaw, pitch, name FROM main.face_poses WHERE yaw NOT NULL ORDER BY name");
       rows.step();) {
    names.try_emplace({rows.real(0), rows.real(1)}, rows.text(2));
  }
  std::map<std::string, vision::Angles> added;
  for (vision::Pose* pose : poses) {
    const vision::Angles angles = pose->angles.value();
    const auto [known, is_new] = names.try_emplace({angles.yaw, angles.pitch}, name_for(angles));
    std::string& name = known->second;
    while (is_new && (stored_angles(database, name) || !added.emplace(name, angles).second))
      name += "'";
    *pose = {name};
  }
  store_poses(database, std::move(added));
}

vision::Pose pose_with_angles(Database& database, const vision::Angles& angles) {
  if (auto stored = nearest_stored(database, angles, 0, 0)) return *stored;
  std::string name = name_for(angles);
  while (stored_angles(database, name)) name += "'";  // the user's, for other angles
  return {name, angles};
}

vision::Pose pose_near(Database& database, const vision::Angles& estimate) {
  if (auto stored = nearest_stored(database, estimate, standard_yaw_step / 2, 180)) return *stored;
  const auto steps = std::lround(std::clamp(estimate.yaw, -90.0, 90.0) / standard_yaw_step);
  return pose_with_angles(database, {static_cast<double>(steps) * standard_yaw_step, 0});
}

}  // namespace face::store
